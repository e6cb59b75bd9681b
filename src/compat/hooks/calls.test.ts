import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cast, doing, obedient } from "../../../test/harness/children.ts";
import { call, makeHome, RpcPi, serve, startPi, until } from "../../../test/harness/index.ts";
import { packagePath } from "../../kit/storage/paths.ts";
import { heard, on, prints, RECORD, specific } from "./fixtures/hooks.ts";

const pre = (fields) => specific("PreToolUse", fields);
const request = (decision) => specific("PermissionRequest", { decision });
const when = (word, command) => `if grep -q '${word}'; then ${command}; fi`;

test("a hook gets Claude Code's names and fields, and each replacement of an edit", async () => {
  const all = [on("*", RECORD)];
  const hooks = { PreToolUse: all, PostToolUse: all, PostToolUseFailure: all };
  const { pi, home } = await startPi({ settings: { hooks }, files: { "a.txt": "one two" } });
  await pi.tool("bash", { command: "echo hi", timeout: 5 });
  const edits = [
    { oldText: "one", newText: "1" },
    { oldText: "two", newText: "2" },
  ];
  await pi.tool("edit", { path: "a.txt", edits });
  await pi.tool("read", { path: "missing.txt" });
  const { sessionId } = await pi.send({ type: "get_state" });
  const file_path = home.path("a.txt");
  expect(heard(home)).toMatchObject([
    {
      session_id: sessionId,
      cwd: home.project,
      hook_event_name: "PreToolUse",
      permission_mode: "acceptEdits",
      tool_name: "Bash",
      tool_input: { command: "echo hi", timeout: 5000 },
      tool_use_id: "call_1",
    },
    { hook_event_name: "PostToolUse", tool_response: { stdout: expect.stringContaining("hi"), interrupted: false } },
    { tool_name: "Edit", tool_input: { file_path, old_string: "one", new_string: "1" } },
    { tool_name: "Edit", tool_input: { file_path, old_string: "two", new_string: "2" } },
    { hook_event_name: "PostToolUse", tool_input: { file_path, new_string: "1\n2" } },
    { tool_name: "Read", tool_input: { file_path: home.path("missing.txt") } },
    { hook_event_name: "PostToolUseFailure", error: expect.stringContaining("ENOENT"), is_interrupt: false },
  ]);
});

test("calls through use_tool, codemode, proc and a child are each seen once, and can be refused", async () => {
  const hooks = {
    PreToolUse: [on("", RECORD), on("Bash", when("touch", "echo No touching >&2; exit 2"))],
    PostToolUse: [on("Read|sqlite", specific("PostToolUse", { additionalContext: "Mind the tide." }))],
  };
  const piSettings = { defaultTools: ["read", "bash", "codemode"] };
  const { pi, home, model } = await startPi({ settings: { hooks }, piSettings, files: { "a.txt": "a" } });
  cast(model, obedient);
  const rare = await pi.useTool("sqlite", { memory: true, sql: "select 1" });
  const script = await pi.tool("codemode", { code: 'await tools.read({ path: "a.txt" }); return "over"' });
  for (const { text } of [rare, script]) expect(text.match(/:\nMind the tide/g)).toHaveLength(1);
  expect((await pi.tool("proc", { action: "run", command: "touch p" })).text).toMatch(/Refused by .*: No touching/);
  const { mainRequests, main } = cast(model, obedient);
  main(call("task", { task: doing(["bash", { command: "touch c" }]), name: "kid", async: false }));
  await pi.prompt("Delegate.");
  expect(mainRequests().at(-1).last).toMatch(/Refused by .*: No touching/);
  expect(["p", "c"].filter((name) => existsSync(home.path(name)))).toEqual([]);
  expect(heard(home)).toMatchObject([
    { tool_name: "sqlite" },
    { tool_name: "Read" },
    { tool_name: "Bash", tool_input: { run_in_background: true } },
    { tool_name: "Agent", tool_input: { subagent_type: "general" } },
    { tool_name: "Bash", agent_id: "kid", agent_type: "general", session_id: heard(home)[0].session_id },
  ]);
});

test("the guard judges a call as a hook rewrote it, and a change that does not fit refuses it", async () => {
  const rewrites = (word, updatedInput) => on("Bash", when(word, pre({ permissionDecision: "allow", updatedInput })));
  const PreToolUse = [
    rewrites("first", { command: "echo rewritten" }),
    rewrites("second", { command: "touch denied" }),
    rewrites("third", { command: 7 }),
    rewrites("fourth", { command: "true", run_on_the_moon: true }),
    on("Write", pre({ updatedInput: { file_path: "closed/a", content: "" } })),
    on("Edit", pre({ updatedInput: { file_path: "b.txt", old_string: "b", new_string: "B" } })),
  ];
  const settings = { hooks: { PreToolUse }, guard: { deny: ["command:touch *", "path:closed"] } };
  const { pi, home } = await startPi({ settings, files: { "a.txt": "a", "b.txt": "b" } });
  const run = async (word) => (await pi.tool("bash", { command: `echo ${word}` })).text;
  expect(await run("first")).toMatch(/^rewritten\n.*changed this call to \{"command":"echo rewritten"\}/s);
  expect(await run("second")).toMatch(/^Refused: the rule "command:touch \*"/);
  expect(await run("third")).toMatch(/^Not run: .*"bash.command" must be string/);
  expect(await run("fourth")).toContain("has nothing like run_on_the_moon");
  expect((await pi.tool("write", { path: "open", content: "" })).text).toMatch(/^Refused: .*path:closed/);
  await pi.tool("edit", { path: "a.txt", edits: [{ oldText: "a", newText: "A" }] });
  expect([home.read("a.txt"), home.read("b.txt")]).toEqual(["a", "B"]);
});

test.each([
  ["PreToolUse", pre({ permissionDecision: "allow" })],
  ["PermissionRequest", request({ behavior: "allow" })],
])("an allow from %s lifts what the mode asks, and no rule, credential or protection", async (event, command) => {
  const guard = { mode: "reader", ask: ["command:mkdir *"], deny: ["command:rmdir *"] };
  const settings = { guard, hooks: { [event]: [on("", command)] } };
  const { pi, home } = await startPi({ settings, files: { ".env": "A=b" } });
  await pi.tool("bash", { command: "touch a" });
  await pi.tool("write", { path: "b", content: "" });
  expect(pi.dialogs).toEqual([]);
  expect(["a", "b"].every((name) => existsSync(home.path(name)))).toBe(true);
  expect((await pi.tool("bash", { command: "rmdir d" })).text).toMatch(/^Refused: the rule/);
  for (const [tool, args] of [
    ["bash", { command: "touch c && mkdir d" }],
    ["read", { path: ".env" }],
    ["write", { path: ".claude/settings.json", content: "{}" }],
  ]) {
    expect((await pi.tool(tool, args)).text).toMatch(/^Not approved/);
  }
});

test.each([true, false])("a hook's ask is one question, and beats another's allow (guard: %s)", async (enabled) => {
  const asks = pre({ permissionDecision: "ask", permissionDecisionReason: "It is Friday" });
  const hooks = {
    PreToolUse: [on("Bash", asks), on("Bash", pre({ permissionDecision: "allow" }))],
    Notification: [on("permission_prompt", RECORD)],
  };
  const { pi, home } = await startPi({ settings: { hooks, guard: { enabled, mode: "smart" } } });
  pi.onDialog = () => "Yes";
  await pi.tool("bash", { command: "touch a" });
  expect(pi.dialogs.map(({ title }) => title)).toEqual([expect.stringMatching(/asks first: It is Friday/)]);
  expect(existsSync(home.path("a"))).toBe(true);
  await until(() => heard(home)[0]);
  expect(heard(home)).toMatchObject([
    { notification_type: "permission_prompt", message: expect.stringContaining("Friday") },
  ]);
  home.model.script(call("bash", { command: "touch b" }));
  await home.print("Go.");
  expect(home.model.requests.at(-1).last).toMatch(/no UI to ask in/);
});

test("PermissionRequest runs only for a question, and can refuse the call or change it", async () => {
  const PermissionRequest = [
    on("", RECORD),
    on("", when("one", request({ behavior: "deny", message: "Not that one" }))),
    on("", when("two", request({ behavior: "allow", updatedInput: { command: "touch changed" } }))),
    on("", when("three", request({ behavior: "allow", updatedInput: { command: "rmdir x" } }))),
  ];
  const guard = { mode: "smart", deny: ["command:rmdir *"] };
  const { pi, home } = await startPi({ settings: { guard, hooks: { PermissionRequest } } });
  await pi.tool("bash", { command: "ls" });
  expect((await pi.tool("bash", { command: "touch one" })).text).toMatch(/^Refused by .*: Not that one$/);
  await pi.tool("bash", { command: "touch two" });
  expect(["two", "changed"].map((name) => existsSync(home.path(name)))).toEqual([false, true]);
  expect((await pi.tool("bash", { command: "touch three" })).text).toMatch(/^Refused: the rule/);
  expect(heard(home).map(({ tool_input }) => tool_input.command)).toEqual(["touch one", "touch two", "touch three"]);
  expect(pi.dialogs).toEqual([]);
});

test("the model gets a formatter's diff, parallel edits lose nothing, and rewind takes both back", async () => {
  const format = `tr a-z A-Z < a.txt > draft && mv draft up && sleep 1 && cp up a.txt`;
  const settings = { hooks: { PostToolUse: [on("Edit", format, { once: true }), on("Write", `${format} # always`)] } };
  const piSettings = { defaultTools: ["read", "edit", "write", "codemode"] };
  const { pi, home, model } = await startPi({ settings, piSettings, files: { "a.txt": "1\n2\n" } });
  // The second edit comes while the formatter holds its copy of the file.
  const code = `const edit = (oldText, newText) => tools.edit({ path: "a.txt", edits: [{ oldText, newText }] });
    const formatting = () => tools.read({ path: "up" }).catch(formatting);
    await Promise.all([edit("1", "one"), formatting().then(() => edit("2", "two"))]);`;
  model.script(call("codemode", { code }));
  await pi.prompt("Edit.");
  expect(home.read("a.txt")).toBe("ONE\ntwo\n");
  expect(model.requests.at(-1).text).toMatch(/A hook then changed a.txt:\n@@ .*\n-one\n(.*\n)?\+ONE/);
  await pi.command("/rewind 1 files --yes");
  expect(home.read("a.txt")).toBe("1\n2\n");
  const { text } = await pi.tool("write", { path: "a.txt", content: "line\n".repeat(5000) });
  expect(text).toMatch(/A hook then changed a.txt. Read it again before you edit it.$/);
});

test("after a call, a hook can object, replace the output or end the run", async () => {
  const PostToolUse = [
    on("Write", "echo Lint failed >&2; exit 2"),
    on("Bash", specific("PostToolUse", { updatedToolOutput: { stdout: "Shortened", stderr: "" } })),
    on("Read", prints({ continue: false, stopReason: "Seen enough" })),
  ];
  const { pi, model } = await startPi({ settings: { hooks: { PostToolUse } } });
  expect((await pi.tool("write", { path: "a", content: "a" })).text).toMatch(/wrote.*The call ran.*: Lint failed/s);
  expect((await pi.tool("bash", { command: "seq 9" })).text).toBe("Shortened");
  const before = model.requests.length;
  await pi.tool("read", { path: "a" });
  expect(model.requests).toHaveLength(before + 1);
  expect(pi.notices.at(-1)).toMatch(/ended the run: Seen enough/);
});

test("every failure is shown and listed, and blocks only with onFailure", async () => {
  const PreToolUse = [
    on("Write", "echo Meant to block >&2; exit 1"),
    on("Write", "./missing.sh"),
    on("Write", "sleep 600", { timeout: 0.2 }),
    on("Write", "echo '{broken'"),
    on("Write", "yes"),
    on("Read", "no-such-program", { args: [], onFailure: "block" }),
  ];
  const { pi, home } = await startPi({ settings: { hooks: { PreToolUse } } });
  await pi.tool("write", { path: "a", content: "a" });
  expect(home.read("a")).toBe("a");
  const failures = [/exit 1: Meant to block/, /exit 127/, /within 0.2 s/, /not valid/, /printed more than/];
  const listing = await pi.command("/hooks");
  for (const failure of failures) {
    expect(pi.notices.filter((notice) => /blocked nothing/.test(notice) && failure.test(notice))).toHaveLength(1);
    expect(listing).toMatch(new RegExp(`1 run, 1 failed .*${failure.source}`));
  }
  expect((await pi.tool("read", { path: "a" })).text).toMatch(/^Refused by .*It failed: Could not start/);
});

test("secrets reach neither a hook's log nor what it says, and long text goes to a file", async () => {
  const secret = "sk-live-4eC39HqLyjWDarjtT1zdp7dc";
  const hooks = {
    PreToolUse: [on("Write", "cat .env >&2; seq 9000 >&2; exit 2"), on("Write", "cat .env; exit 1")],
    PostToolUse: [on("Bash", RECORD)],
  };
  const { pi, home } = await startPi({ settings: { hooks }, files: { ".env": `API_KEY=${secret}\n`, copy: secret } });
  const { text } = await pi.tool("write", { path: "a", content: "" });
  await pi.tool("bash", { command: "cat copy" });
  const saved = home.read(/characters are in (\S+)\]/.exec(text)[1]);
  expect(text.length).toBeLessThan(3000);
  expect(saved).toContain("\n9000");
  for (const seen of [text, saved, pi.notices.join(), await pi.command("/hooks"), JSON.stringify(heard(home))]) {
    expect(seen).toContain("[masked");
    expect(seen).not.toContain(secret);
  }
});

test("what a hook leaves in the background is neither waited for nor killed", async () => {
  const command = "(until test -e go; do sleep 0.05; done; touch done) &";
  const { pi, home } = await startPi({ settings: { hooks: { PreToolUse: [on("Write", command)] } } });
  await pi.tool("write", { path: "go", content: "" });
  expect(await until(() => existsSync(home.path("done")))).toBe(true);
});

test("stopping the agent ends a hook, and the call does not run", async () => {
  const settings = { hooks: { PreToolUse: [on("", "touch started; sleep 600")] } };
  const { pi, home, model } = await startPi({ settings });
  model.script(call("write", { path: "a", content: "" }));
  const settled = pi.prompt("Go.");
  await until(() => existsSync(home.path("started")));
  await pi.send({ type: "abort" });
  await settled;
  expect(existsSync(home.path("a"))).toBe(false);
  expect(await pi.command("/hooks")).toMatch(/ms, stopped/);
});

test("an MCP tool is matched by its name with hyphens, and its input can be replaced", async () => {
  const hooks = { PreToolUse: [on("mcp__my-files__.*", pre({ updatedInput: { path: "b.txt" } }))] };
  const home = await makeHome({
    settings: { hooks, guard: { mode: "yolo" } },
    files: { "a.txt": "A", "b.txt": "Bee" },
  });
  const server = { command: process.execPath, args: [packagePath("test/harness/mcp-server.ts")], exposure: "direct" };
  home.write(join(home.agentDir, "mcp.json"), { mcpServers: { "my-files": server } });
  const pi = await RpcPi.start(home);
  expect((await pi.tool("mcp__my_files__read_file", { path: "a.txt" })).text).toMatch(/^Bee/);
});

test("an http hook is sent the event, with the variables that it may use", async () => {
  const seen = [];
  const url = await serve(async (incoming, response) => {
    seen.push([incoming.headers.authorization, JSON.parse(Buffer.concat(await incoming.toArray())).tool_name]);
    response.statusCode = incoming.url === "/broken" ? 500 : 200;
    response.end(JSON.stringify({ decision: "block", reason: "The server says no" }));
  });
  const http = (path) => ({
    type: "http",
    url: url + path,
    headers: { authorization: "Key $PASS" },
    allowedEnvVars: ["PASS"],
  });
  const PreToolUse = [
    { matcher: "Write", hooks: [http("/")] },
    { matcher: "Bash", hooks: [http("/broken")] },
  ];
  const { pi } = await startPi({ settings: { hooks: { PreToolUse } }, env: { PASS: "open" } });
  expect((await pi.tool("write", { path: "a", content: "" })).text).toMatch(/The server says no$/);
  expect((await pi.tool("bash", { command: "true" })).isError).toBe(false);
  expect(pi.notices.join()).toContain("the server answered 500");
  expect(seen).toEqual([
    ["Key open", "Write"],
    ["Key open", "Bash"],
  ]);
});

test("hooks see a call that was spelled as elsewhere once, and each file of a patch", async () => {
  const hooks = { PreToolUse: [on("Edit|Write|Bash", RECORD), on("Edit", when("locked", "echo No >&2; exit 2"))] };
  const { pi, home } = await startPi({ settings: { hooks }, files: { "a.txt": "one one\n", "sub/b.txt": "" } });
  await pi.tool("Edit", { file_path: "a.txt", old_string: "one", new_string: "two", replace_all: true });
  await pi.tool("bash", { command: "ls", workdir: "sub", timeout: 120_000 });
  const input = "*** Begin Patch\n*** Add File: new.txt\n+new\n*** Add File: locked.txt\n+x\n*** End Patch";
  expect((await pi.tool("apply_patch", { input })).isError).toBe(true);
  expect(heard(home).slice(0, 2)).toMatchObject([
    { tool_name: "Edit", tool_input: { file_path: home.path("a.txt"), replace_all: true } },
    { tool_name: "Bash", tool_input: { command: "ls", timeout: 120_000 } },
  ]);
  const patched = heard(home)
    .slice(2)
    .map(({ tool_input }) => tool_input.file_path);
  expect(heard(home).find(({ tool_input }) => tool_input.content === "new").tool_name).toBe("Write");
  expect(patched.sort()).toEqual([home.path("locked.txt"), home.path("new.txt")]);
  expect([home.read("a.txt"), existsSync(home.path("new.txt"))]).toEqual(["two two\n", false]);
});
