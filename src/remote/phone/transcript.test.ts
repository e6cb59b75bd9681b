import { expect, test } from "vitest";
import { Conversation } from "../../../test/harness/conversation.ts";
import { bodyOf, pageOf } from "./transcript.ts";

const noTools = new Map();

test("a client continues from its entry, and starts afresh when that is far back or on another branch", () => {
  const conversation = new Conversation().user("first");
  const { session } = conversation;
  const since = (after) => pageOf(session, noTools, session.getLeafId(), after);
  const first = session.getLeafId();
  const abandoned = conversation.reply("one way").session.getLeafId();
  session.branch(first);
  conversation.reply("another way");
  expect(since(first)).toMatchObject({ joins: true, items: [{ text: "another way" }] });
  expect(since(abandoned)).toMatchObject({ joins: false, items: [{ text: "first" }, { text: "another way" }] });
  for (let count = 0; count < 300; count++) conversation.user("more");
  expect([since(first).joins, since(first).items.length]).toEqual([false, 40]);
});

test("thinking folds, a failure shows, and a long output says how much is left out", () => {
  const { session } = new Conversation()
    .reply("", [{ tool: "bash", args: { command: "yes" }, result: `\x1b[31m${"y".repeat(100_095)}`, isError: true }], {
      content: [{ type: "thinking", thinking: "Try it." }],
    })
    .reply("", [], { stopReason: "error", errorMessage: "No credit." });
  const { items } = pageOf(session, noTools, session.getLeafId());
  expect(items).toMatchObject([
    { kind: "fold", title: "Thinking", summary: "Try it." },
    { kind: "fold", title: "bash", summary: "yes", isError: true },
    { kind: "error", text: "No credit." },
  ]);
  const [command, output] = bodyOf(session.getEntry(items[1].id), session);
  expect(command).toEqual({ text: "yes", language: "bash" });
  expect(output.text).toMatch(/^y+\n\n… 100 more characters in the terminal$/);
});
