// Random histories and operations, sent through Pi's real provider adapters as far as the payload.
import { stream as anthropic } from "@earendil-works/pi-ai/api/anthropic-messages";
import { stream as gemini } from "@earendil-works/pi-ai/api/google-generative-ai";
import { stream as completions } from "@earendil-works/pi-ai/api/openai-completions";
import { stream as responses } from "@earendil-works/pi-ai/api/openai-responses";
import { convertToLlm, SessionManager } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Conversation } from "../../../test/harness/conversation.ts";
import { cool, coolable, dueBatch } from "./cooling.ts";
import { recompress, restore, restoreAll, shrunkItems } from "./restoring.ts";
import { summarise, validRanges } from "./summaries.ts";

// Each provider's rules for a request. `signed` gives the content of a reply with signed reasoning.
const PROVIDERS = {
  "anthropic-messages": {
    stream: anthropic,
    signed: (n) => [{ type: "thinking", thinking: "Hm.", thinkingSignature: `SIGNED${n}x` }],
    check({ messages }) {
      const ids = (message, type, key) =>
        [message?.content ?? []].flat().flatMap((b) => (b.type === type ? b[key] : []));
      expect(messages[0].role).toBe("user");
      for (const [index, message] of messages.entries()) {
        expect(message.content).not.toHaveLength(0);
        expect(ids(message, "text", "text")).not.toContain("");
        expect(ids(message, "tool_result", "tool_use_id").sort()).toEqual(
          ids(messages[index - 1], "tool_use", "id").sort(),
        );
      }
    },
  },
  "openai-completions": {
    stream: completions,
    signed: (n) => [{ type: "thinking", thinking: `SIGNED${n}x`, thinkingSignature: "reasoning_content" }],
    check({ messages }) {
      let open = [];
      for (const message of messages) {
        if (message.role === "tool") {
          expect(open).toContain(message.tool_call_id);
          open = open.filter((id) => id !== message.tool_call_id);
        } else {
          expect(open).toEqual([]);
          open = message.tool_calls?.map(({ id }) => id) ?? [];
          expect(message.content?.length || open.length).toBeGreaterThan(0);
        }
      }
    },
  },
  "openai-responses": {
    stream: responses,
    signed: (n) => {
      const item = { type: "reasoning", id: `rs_${n}`, summary: [], encrypted_content: `SIGNED${n}x` };
      return [{ type: "thinking", thinking: "", thinkingSignature: JSON.stringify(item) }];
    },
    check({ input }) {
      const open = new Set();
      for (const [index, item] of input.entries()) {
        if (item.type === "function_call") open.add(item.call_id);
        else if (item.type === "function_call_output") expect(open.delete(item.call_id)).toBe(true);
        else if (item.type === "reasoning") expect(["message", "function_call"]).toContain(input[index + 1].type);
        else if (item.role === "user") expect(open.size).toBe(0);
      }
    },
  },
  "google-generative-ai": {
    stream: gemini,
    signed: (n) => [{ type: "thinking", thinking: "Hm.", thinkingSignature: `SIGNED${n}x`.padEnd(16, "A") }],
    check({ contents }) {
      const names = (turn, key) => (turn?.parts ?? []).flatMap((part) => part[key]?.name ?? []).sort();
      expect(contents[0].role).toBe("user");
      for (const [index, turn] of contents.entries()) {
        expect(turn.parts).not.toHaveLength(0);
        expect(names(turn, "functionResponse")).toEqual(names(contents[index - 1], "functionCall"));
        if (turn.role === "model") expect(contents[index - 1].role).toBe("user");
      }
    },
  },
};

const PROTECTED = /SIGNED\d+x|KEEP\d+x|No result provided/g;
const text = (seed, size) => `${seed} says something\n`.repeat(size);
const size = fc.constantFrom(1, 20, 300);
const use = fc.record({
  kind: fc.constantFrom(..."read read read bash bash edit write error skill child protect unanswered".split(" ")),
  size,
});
const reply = fc.record({
  op: fc.constant("reply"),
  uses: fc.array(use, { maxLength: 3 }),
  says: fc.constantFrom(0, 0, 1, 80),
  isSigned: fc.nat(3),
});
const operation = fc.record({
  op: fc.constantFrom(
    ..."user failed batch batch prune summarise summarise decompress recompress tree compact".split(" "),
  ),
  a: fc.nat(),
  b: fc.nat(),
});
const steps = fc.array(fc.oneof({ arbitrary: reply, weight: 3 }, { arbitrary: operation, weight: 2 }), {
  minLength: 25,
  maxLength: 50,
  size: "max",
});

function toUse({ kind, size }, n) {
  const result = text(`result ${n}`, size);
  return {
    read: { tool: "read", args: { path: `${n % 3}.ts` }, result },
    bash: { tool: "bash", args: { command: "make" }, result: text("the same", size) },
    edit: { tool: "edit", args: { path: "a.ts", edits: [{ oldText: result, newText: "b" }] }, result: "Edited." },
    write: { tool: "write", args: { path: "a.ts", content: result }, result: "Written." },
    error: { tool: "bash", args: { command: "false" }, result, isError: true },
    skill: { tool: "read", args: { path: "x/SKILL.md" }, result: `KEEP${n}x${result}` },
    child: { tool: "use_tool", args: { tool: "hub", args: {} }, result: `KEEP${n}x${result}` },
    protect: { tool: "bash", args: { command: "cat" }, result: `<protect>KEEP${n}x</protect>${result}` },
    unanswered: { tool: "read", args: { path: "lost.ts" } },
  }[kind];
}

/** Plays one step. Returns whether it changed the context; a selection may be refused. */
function play(talk, api, step, n) {
  const { history, session } = talk;
  const pick = (list, index = step.a) => list[index % list.length];
  const lastRole = history.items.at(-1)?.message.role;
  const changes = {
    batch: () => {
      const prices = { read: 0.1, write: 1.25, losesWholeHistory: false };
      return [dueBatch(history, { prices, keepRecentTokens: step.a % 500, isCold: true, limit: 1e6 })];
    },
    prune: () => [
      cool(
        history,
        coolable(history).filter((_item, index) => (step.a >> (index % 30)) & 1),
        "test",
      ),
    ],
    summarise: () => {
      const [first, last] = (pick(validRanges(history))?.refs ?? "m1-m1").split("-").map((ref) => Number(ref.slice(1)));
      const [startRef, endRef] = [first + (step.a % 3), last + 1 - (step.b % 4)].map((number) => `m${number}`);
      return summarise(history, [{ startRef, endRef, summary: `Summary ${n}.` }]);
    },
    decompress: () => {
      const refs = [...history.blocks, ...history.live.filter((item) => item.block)];
      return [restore(shrunkItems(history, [pick(refs)?.ref ?? "b1"]))];
    },
    recompress: () => recompress(history, [pick(history.blocks)?.ref ?? "b1"]),
  }[step.op];
  if (changes) {
    try {
      const made = changes().filter((change) => change?.edits.length > 0);
      talk.apply(...made);
      return made.length > 0;
    } catch (error) {
      expect(error.message).toMatch(/^Nothing was/);
    }
  } else if (step.op === "user") talk.user(text(`user ${n}`, 1 + (step.a % 100)));
  else if (step.op === "failed") talk.reply("Half a", [{ tool: "read" }], { api, stopReason: "aborted" });
  else if (step.op === "reply") {
    if (lastRole === "assistant") talk.user(text(`user ${n}`, 30));
    const says = text(`reply ${n}`, step.says || Number(step.uses.length === 0));
    const content = step.isSigned === 0 ? PROVIDERS[api].signed(n) : [];
    talk.reply(
      says,
      step.uses.map((one, index) => toUse(one, n * 3 + index)),
      { api, content },
    );
  } else if (step.b % 3 === 0) {
    const heads = history.live.filter(({ message, tokens }) => message.role !== "toolResult" && tokens > 0);
    const users = heads.filter(({ message }) => message.role === "user");
    if (step.op === "compact") session.appendCompaction("Earlier work.", pick(heads).entryId, 1);
    else if (users.length > 0) session.branch(pick(users).entryId);
  }
  return false;
}

async function payload(api, session) {
  const cost = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
  const limits = { contextWindow: 1e6, maxTokens: 1000, reasoning: true, input: ["text"] };
  const model = { id: "test", name: "test", provider: "test", api, baseUrl: "http://127.0.0.1:1", cost, ...limits };
  const messages = [...convertToLlm(session.buildSessionProjection().messages), { role: "user", content: "Go on." }];
  let sent = "";
  const onPayload = (body) => {
    sent = JSON.stringify(body);
    throw new Error("Stop before the network.");
  };
  const { errorMessage } = await PROVIDERS[api].stream(model, { messages }, { apiKey: "none", onPayload }).result();
  expect(errorMessage).toContain("Stop before the network.");
  return sent;
}

/** The same branch as if nothing had ever been edited. */
function unedited(session) {
  const branch = session
    .getBranch()
    .map((entry) => (entry.type === "context_edit" ? { ...entry, type: "custom" } : entry));
  return SessionManager.inMemory("/project", undefined, [session.getHeader(), ...branch]);
}

test.each(Object.keys(PROVIDERS))(
  "%s: every request is valid, and restore-all gives back the original",
  async (api) => {
    const made = new Set();
    const property = fc.asyncProperty(steps, async (history) => {
      const talk = new Conversation().user("Begin.");
      for (const [n, step] of history.entries()) {
        if (!play(talk, api, step, n)) continue;
        made.add(step.op);
        const [sent, original] = [await payload(api, talk.session), await payload(api, unedited(talk.session))];
        PROVIDERS[api].check(JSON.parse(sent));
        expect(sent.match(PROTECTED)).toEqual(original.match(PROTECTED));
      }
      talk.apply(restoreAll(talk.history));
      expect(await payload(api, talk.session)).toBe(await payload(api, unedited(talk.session)));
    });
    await fc.assert(property, { seed: 5, numRuns: Number(process.env.PROPERTY_RUNS ?? 60) });
    expect([...made].sort()).toEqual(["batch", "decompress", "prune", "recompress", "summarise"]);
  },
);
