import { expect, test } from "vitest";
import { stepOf } from "../../../test/harness/children.ts";
import { call } from "../../../test/harness/index.ts";
import { MOCK, startWithMock } from "../../../test/harness/mock-language.ts";
import { occurrences, startTeam } from "../../../test/harness/team.ts";

const lsp = { afterEditMs: 1 };
const LATE = "Check of your edit";
const said = (request) => JSON.stringify(request.body.messages);

async function startWithSlowEdit() {
  const started = await startWithMock([], { "a.x": "ok", "b.x": "ok" }, { lsp });
  await started.check();
  const { text } = await started.pi.tool("write", { path: "a.x", content: "BAD WAIT" });
  expect(text).toContain("Not checked by mock yet");
  return { ...started, heard: () => said(started.home.model.requests.at(-1)) };
}

test("a late check wakes the agent, once", async () => {
  const { home, pi, check, heard } = await startWithSlowEdit();
  const from = pi.events.length;
  home.model.script("Noted.");
  home.write("go", "");
  await pi.waitFor("agent_settled", from);
  expect(heard()).toContain(`${LATE} to a.x: mock finds 1 new error:\\na.x:1:1 error: BAD WAIT`);
  await check();
  expect(occurrences(heard(), LATE)).toBe(1);
});

test("a late check of a text that has since changed is dropped", async () => {
  const { home, check, heard } = await startWithSlowEdit();
  home.write("a.x", "mended");
  home.write("go", "");
  // This waits its turn behind the late check.
  expect(await check("b.x")).toContain("no problems");
  expect(heard()).not.toContain(LATE);
});

test("a second edit takes over the first one's check, and its errors", async () => {
  const { home, pi, heard } = await startWithSlowEdit();
  await pi.tool("write", { path: "a.x", content: "more\nBAD WAIT" });
  const from = pi.events.length;
  home.model.script("Noted.");
  home.write("go", "");
  await pi.waitFor("agent_settled", from);
  expect(heard()).toContain("1 new error:\\na.x:2:1");
  expect(occurrences(heard(), LATE)).toBe(1);
});

test("a child's late check goes to the child, even once it has answered", async () => {
  const child = (request) => {
    if (stepOf(request) === 0) return call("write", { path: "a.x", content: "BAD WAIT" });
    team.home.write("go", "");
    return said(request).includes("error: BAD WAIT") ? "I was told." : "Done.";
  };
  const team = await startTeam(child, { files: { "a.x": "ok" }, settings: { lsp }, args: ["--perm", "yolo+"] });
  team.home.write(`${team.home.agentDir}/pi-lsp.json`, { mock: { command: MOCK, extensions: [".x"] } });
  await team.call("use_tool", { tool: "lsp_diagnostics", args: { paths: ["a.x"] } });
  expect((await team.call("task", { task: "write", async: false })).text).toContain("I was told.");
  expect(team.mainRequests().map(said).join()).not.toContain(LATE);
});
