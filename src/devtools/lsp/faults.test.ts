import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { stepOf } from "../../../test/harness/children.ts";
import { call, startPi } from "../../../test/harness/index.ts";
import { MOCK, startWithMock } from "../../../test/harness/mock-language.ts";
import { startTeam } from "../../../test/harness/team.ts";
import { parseConfig } from "./config.ts";
import { pathOf } from "./documents.ts";

test("a server that never answers gives 'not checked', never a clean file", async () => {
  const { pi } = await startWithMock(["silent"], { "a.x": "fine" }, { timeout: 500 });
  const { text, isError } = await pi.useTool("lsp_diagnostics", { paths: ["a.x"] });
  expect(text).toMatch(/^Not checked: a.x: mock gave no answer within 0.5 s/);
  expect(isError).toBe(true);
});

test.each([[["lag"]], [["lag", "unversioned"]]])("a fix made by shell is seen by a server with %s", async (faults) => {
  const { pi, check } = await startWithMock(faults, { "a.x": "BAD one" }, { lsp: { afterEditMs: 100 } });
  expect(await check()).toContain("a.x:1:1 error: BAD one");
  // Its answer for this text is still on the way when the next check starts.
  expect((await pi.tool("write", { path: "a.x", content: "BAD two" })).text).toContain("Not checked by mock");
  await pi.tool("bash", { command: "echo good > a.x" });
  expect(await check()).toContain("1 file, no problems");
});

test("diagnostics are matched by decoded path", async () => {
  const { check } = await startWithMock(["respell"], { "app/(auth)/ü a.x": "\ufeffok\r\nBAD" });
  expect(await check("app")).toContain("app/(auth)/ü a.x:2:1 error: BAD");
  expect(pathOf("file:///c%3A/a.ts")).toBe(pathOf("file:///C:/a.ts"));
});

test("a server stays warm, restarts after a crash, and stops when idle", async () => {
  const { pi, home, check } = await startWithMock([], { "a.x": "ok" }, { lsp: { idleMinutes: 0.08 } });
  const pid = async () => /pid (\d+)/.exec(await pi.command("/lsp"))?.[1];
  expect(await pid()).toBeUndefined();
  await check();
  const first = await pid();
  await check();
  expect(await pid()).toBe(first);
  home.write("a.x", "CRASH");
  expect(await check()).toContain("Not checked: a.x: the server ended (exit 7)");
  home.write("a.x", "BAD");
  expect(await check()).toContain("1 error");
  expect(await pid()).toMatch(new RegExp(`^(?!${first}$)\\d+$`));
  await expect.poll(pid, { timeout: 30_000, interval: 300 }).toBeUndefined();
});

test("an edit reports only its new errors, and starts no server", async () => {
  const { pi, check } = await startWithMock([], { "a.x": "BAD old\none\ntwo\n" });
  const edit = async (oldText, newText) => (await pi.tool("edit", { path: "a.x", edits: [{ oldText, newText }] })).text;
  expect(await edit("one", "BAD cold")).not.toContain("mock");
  await check();
  expect(await edit("two", "three\nBAD new")).toMatch(/mock finds 1 new error:\na.x:4:1 error: BAD new$/);
  expect(await edit("three", "four")).not.toContain("mock");
  expect(await check()).toContain("3 errors");
});

test("starting a server passes the guard", async () => {
  const { pi, check } = await startWithMock([], { "a.x": "BAD" }, { mode: "smart" });
  expect(await check()).toContain("Not checked: a.x: Not approved");
  pi.onDialog = () => "once";
  expect(await check()).toContain("1 error");
  await check();
  expect(pi.dialogs).toHaveLength(2);
});

test("a server does not outlast the mode that it started in", async () => {
  const { pi, check } = await startWithMock([], { "a.x": "BAD" });
  expect(await check()).toContain("1 error");
  await pi.command("/perm smart");
  expect(await check()).toContain("Not approved");
  expect(await pi.command("/lsp status")).toMatch(/mock +installed/);
});

test("a read-only role can start a server", async () => {
  const reviewer = (request) =>
    stepOf(request) === 0 ? call("use_tool", { tool: "lsp_diagnostics", args: { paths: ["a.x"] } }) : request.last;
  const team = await startTeam(reviewer, { files: { "a.x": "BAD" } });
  team.home.write(`${team.home.agentDir}/pi-lsp.json`, { mock: { command: MOCK, extensions: [".x"] } });
  team.pi.onDialog = () => "once";
  expect((await team.call("task", { task: "check", agent: "code-reviewer", async: false })).text).toContain("1 error");
});

test("a project's pi-lsp.json runs nothing until it is accepted", async () => {
  const files = { "a.x": "", ".pi/pi-lsp.json": '{"own": {"command": ["touch", "ran"], "extensions": [".x"]}}' };
  const { pi, home } = await startPi({ files, args: ["--perm", "yolo"] });
  expect((await pi.useTool("lsp_diagnostics", { paths: ["a.x"] })).text).toContain("did not accept");
  expect(existsSync(home.path("ran"))).toBe(false);
  pi.onDialog = () => "Yes";
  await pi.useTool("lsp_diagnostics", { paths: ["a.x"] });
  expect(existsSync(home.path("ran"))).toBe(true);
});

test("a missing server is named with its install command", async () => {
  const { pi } = await startPi({ files: { "main.zig": "", "notes.foo": "" } });
  const { text } = await pi.useTool("lsp_diagnostics", { paths: ["main.zig", "notes.foo"] });
  expect(text).toContain("main.zig: zls is not installed. Install it: brew install zls");
  expect(text).toContain("notes.foo: no language server is set up");
});

test("pi-lsp.json may be a bare map, with extensions as people type them", () => {
  const { routes } = parseConfig('{ // mine\r\n"c": {"command": ["clangd"], "extensions": ["C", " *.H"],}}');
  expect(routes).toMatchObject([
    { name: "c", extensions: [".c", ".h"], rootMarkers: expect.arrayContaining([".clangd"]) },
  ]);
  expect(() => parseConfig('{"servers": {"c": {"command": "clangd", "extensions": []}}}')).toThrow("servers.c.command");
});
