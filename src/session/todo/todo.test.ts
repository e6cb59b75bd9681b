import { join } from "node:path";
import { expect, test } from "vitest";
import { doing, obedient } from "../../../test/harness/children.ts";
import { call, lacks, makeHome, RpcPi, startPi, Terminal } from "../../../test/harness/index.ts";
import { occurrences, startTeam } from "../../../test/harness/team.ts";

const todos = [
  { content: "Read the tables", status: "completed", activeForm: "Reading" },
  { content: "Mend the gauge", status: "in_progress" },
  { content: "Tell the harbour", status: "pending" },
];
const RESTATED = "are still open; [>] is under way.\n[>] Mend the gauge\n[ ] Tell the harbour";
const panel = (pi) => pi.events.findLast(({ widgetKey }) => widgetKey === "rig:panels")?.widgetLines?.join("\n");

test("the list answers to three names, follows the branch and survives a restart", async () => {
  const home = await makeHome();
  const tree = `export default (pi) => pi.registerCommand("go", { handler: (id, ctx) => ctx.navigateTree(id) });`;
  home.write(join(home.agentDir, "extensions/tree.ts"), tree);
  const pi = await RpcPi.start(home);
  expect((await pi.tool("TodoWrite", { todos })).text).toBe("Saved: 1 of 3 done.");
  await pi.tool("update_plan", { explanation: "Less", plan: [{ step: "Only this", status: "pending" }] });
  expect(panel(pi)).toContain("0 of 1 done · Only this");
  expect((await pi.useTool("todo", { todos: [{ content: "a", status: "soon" }] })).text).toContain("Schema of args");
  const { messages } = await pi.send({ type: "get_fork_messages" });
  await pi.command(`/go ${messages[1].entryId}`);
  expect(panel(pi)).toContain("1 of 3 done · Mend the gauge");
  expect((await pi.useTool("todo")).text).toContain("[x] Read the tables\n[>] Mend the gauge");
  await pi.quit();

  const resumed = await RpcPi.start(home, "--continue");
  expect(panel(resumed)).toContain("Mend the gauge");
  expect(await resumed.command("/todo clear")).toBe("The to-do list is empty.");
  expect(panel(resumed)).toBeUndefined();
});

test("open items are restated once after cooling, and after compaction", async () => {
  const files = { "a.txt": "tide ".repeat(2000) };
  const settings = { context: { recentUserMessages: 1 } };
  const { pi, model } = await startPi({ files, settings, piSettings: { compaction: { keepRecentTokens: 1 } } });
  const restatements = async () => {
    await pi.prompt("Go on.");
    return occurrences(model.requests.at(-1).text, RESTATED);
  };
  await pi.tool("TodoWrite", { todos });
  await pi.tool("read", { path: "a.txt" });
  expect(await restatements()).toBe(0);
  await pi.useTool("context_prune", { tools: ["read"], keepLatest: 0 });
  expect(model.requests.at(-1).text).toContain("[cooled");
  expect(model.requests.at(-1).last).toContain(RESTATED);
  expect(await restatements()).toBe(1);

  await pi.send({ type: "compact" });
  expect(await restatements()).toBe(1);
  expect(model.requests.at(-1).text).not.toContain("Read the tables");

  await pi.tool("TodoWrite", { todos: todos.map((todo) => ({ ...todo, status: "completed" })) });
  await pi.send({ type: "compact" });
  await pi.prompt("Go on.");
  expect(model.requests.at(-1).text).not.toContain("still open");
});

test("a child has a list of its own", async () => {
  const team = await startTeam(obedient);
  const task = doing(["TodoWrite", { todos }], ["todo", {}]);
  expect((await team.call("task", { task, async: false })).text).toContain("[>] Mend the gauge");
  expect((await team.call("todo", {})).text).toBe("The to-do list is empty.");
});

test.skipIf(lacks("tmux"))("the panel is one line until opened (tmux)", async () => {
  const home = await makeHome();
  home.model.script(call("TodoWrite", { todos: [...todos, { content: "Ring\x1b[2J\nthe bell", status: "pending" }] }));
  const terminal = await Terminal.start(home);
  await terminal.submit("Plan it.");
  await terminal.waitFor("▸ To do 1 of 4 done · Mend the gauge");
  terminal.press("M-p");
  expect(await terminal.waitFor("▾ To do")).toMatch(/\[ \] Tell the harbour\n +\[ \] Ring the bell/);
});
