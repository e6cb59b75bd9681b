import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { doing, obedient } from "../../../../test/harness/children.ts";
import { call, lacks, makeHome, RpcPi, startPi, Terminal } from "../../../../test/harness/index.ts";
import { startTeam } from "../../../../test/harness/team.ts";
import { mendCall } from "./mend.ts";

const DECLARED = ["bash", "proc", "read", "write", "edit", "grep", "task", "fetch", "web_search", "use_tool"];
const RARE = ["hub", "todo", "skill", "ask_user", "apply_patch"];
const toolbox = {
  has: (name) => [...DECLARED, ...RARE].includes(name),
  isRare: (name) => RARE.includes(name),
  ownerOf: (name) => (toolbox.has(name) ? "rig" : undefined),
  aliased: () => undefined,
};
const PATCH = "*** Begin Patch\n*** Delete File: a\n*** End Patch";
const rare = (tool, args) => ["use_tool", { tool, args }];

describe("what a call means", () => {
  test.each([
    ["bash", { command: "a", timeout: 120000 }, "bash", { command: "a", timeout: 120 }],
    ["bash", { command: "a", timeout: 3600 }, "bash", { command: "a", timeout: 3600 }],
    ["Bash", { command: "a", timeout: 1500 }, "bash", { command: "a", timeout: 1.5 }],
    ["fetch", { url: "a", timeout: 30000 }, "fetch", { url: "a", timeout: 30 }],
    ["shell", { command: ["bash", "-lc", "a | b"], timeout_ms: 500 }, "bash", { command: "a | b", timeout: 0.5 }],
    ["shell", { command: ["echo", "$(a); b"] }, "bash", { command: "echo '$(a); b'" }],
    ["exec_command", { cmd: "a", workdir: "b" }, "bash", { command: "a", cwd: "b" }],
    ["bash", { sandbox_permissions: "require_escalated", justification: "Why" }, "bash", { outside: "Why" }],
    ["bash", { sandbox_permissions: "use_default", justification: "Why" }, "bash", {}],
    ["proc", { with_escalated_permissions: true, justification: "Why" }, "proc", { outside: "Why" }],
    ["bash", { dangerouslyDisableSandbox: false, run_in_background: false }, "bash", {}],
    ["bash", { command: "a", run_in_background: true, timeout: 5 }, "proc", { action: "run", command: "a" }],
    ["BashOutput", { bash_id: "a", filter: "x+" }, "proc", { action: "logs", name: "a", grep: "x+" }],
    ["Grep", { pattern: "a", "-i": true, "-n": true }, "grep", { pattern: "a", ignoreCase: true }],
    ["WebSearch", { allowed_domains: ["a"], blocked_domains: ["b"] }, "web_search", { domains: ["a", "-b"] }],
    ["Task", { subagent_type: "Explore", description: "a", prompt: "b" }, "task", { agent: "Explore", task: "b" }],
    [
      "task",
      { tasks: [{ prompt: "a", isolation: "worktree" }] },
      "task",
      { tasks: [{ task: "a", workspace: "isolated" }] },
    ],
    ["read", { path: "a", file_path: "b" }, "read", { path: "a", file_path: "b" }],
    ["Skill", { skill: "a" }, ...rare("skill", { name: "a" })],
    ["use_tool", { tool: "Skill", args: '{"skill":"a"}' }, ...rare("skill", { name: "a" })],
    ["shell", { command: ["apply_patch", PATCH] }, ...rare("apply_patch", { patch: PATCH })],
    [
      "bash",
      { command: `cd b && apply_patch <<'EOF'\n${PATCH}\nEOF` },
      ...rare("apply_patch", { patch: PATCH, cwd: "b" }),
    ],
    ["NotebookEdit", { cell_id: "a" }, "NotebookEdit", { cell_id: "a" }],
    ["constructor", {}, "constructor", {}],
  ])("%s %j", (name, written, tool, args) => {
    const before = structuredClone(written);
    const mended = mendCall(name, written, toolbox);
    expect([mended.tool, mended.args, written]).toEqual([tool, args, before]);
  });

  test("another package's tool keeps its arguments", () => {
    const written = { command: "a", timeout: 120000, run_in_background: true };
    expect(mendCall("bash", written, { ...toolbox, ownerOf: () => "other" }).args).toEqual(written);
  });
});

test("a rare tool answers to its name, and the cached prefix stays", async () => {
  const { pi, model } = await startPi();
  expect(await pi.tool("sqlite", { memory: true, sql: "select 6 * 7" })).toMatchObject({
    text: expect.stringMatching(/42/),
    isError: false,
  });
  expect((await pi.tool("aili_search_context", { query: "42" })).isError).toBe(false);
  expect((await pi.tool("hub", { action: "dance" })).text).toContain("Schema of args");
  for (const [index, { body }] of model.requests.slice(1).entries()) {
    const earlier = model.requests[index].body;
    expect(body.tools).toEqual(earlier.tools);
    expect(body.messages.slice(0, earlier.messages.length)).toEqual(earlier.messages);
  }
});

test("a signed reply goes back as it was written, after a restart too", async () => {
  const home = await makeHome({ files: { "a.txt": "Lighthouse" } });
  const signer = home.write(
    join(home.agentDir, "extensions/signer.ts"),
    `export default (pi) => pi.on("message_end", ({ message }) => {
      for (const block of message.role === "assistant" ? message.content : []) block.thoughtSignature = "signed";
    });`,
  );
  home.rigArgs.unshift("-e", signer);
  const written = { name: "Read", arguments: JSON.stringify({ file_path: "a.txt" }) };
  const sentCall = () => home.model.requests.at(-1).body.messages.find(({ tool_calls }) => tool_calls).tool_calls[0];
  const pi = await RpcPi.start(home);
  expect((await pi.tool("Read", { file_path: "a.txt" })).text).toBe("Lighthouse");
  expect(sentCall().function).toEqual(written);
  await pi.quit();
  await home.print("--continue", "Again");
  expect(home.model.requests.at(-1).last).toBe("Again");
  expect(sentCall().function).toEqual(written);
});

test.each([true, false])("workdir is where a command runs, with the guard %s", async (enabled) => {
  const { pi, home } = await startPi({
    files: { "it's/a.txt": "inner", "a.txt": "outer" },
    settings: { guard: { enabled } },
  });
  expect((await pi.tool("bash", { command: "cat a.txt", workdir: "it's" })).text).toBe("inner");
  expect(await pi.tool("bash", { command: "touch made", workdir: "missing" })).toMatchObject({ isError: true });
  expect(existsSync(home.path("made"))).toBe(false);
});

test("the guard judges a command's paths from its workdir, in the background too", async () => {
  const { pi } = await startPi({
    files: { "closed/a.txt": "inner" },
    settings: { guard: { deny: ["path:closed/a.txt"] } },
  });
  for (const run_in_background of [false, true]) {
    const { text } = await pi.tool("bash", { command: "cat a.txt", workdir: "closed", run_in_background });
    expect(text).toMatch(/^Refused.*path:closed/);
  }
});

test("a background command is a process, and a timeout in milliseconds is named", async () => {
  const { pi } = await startPi();
  const { text } = await pi.tool("Bash", { command: "sleep 600", run_in_background: true, description: "Wait" });
  const [, shell_id] = /Process: (\S+)\nState: running/.exec(text);
  expect((await pi.tool("KillShell", { shell_id })).text).toMatch(/State: (stopped|killed)/);
  expect((await pi.tool("bash", { command: "true", timeout: 120000 })).text).toContain("so as 120 s");
  expect((await pi.tool("Bash", { command: "sleep 600", timeout: 50 })).text).toContain("timed out");
});

test("without proc, a background command is refused", async () => {
  const { pi, home } = await startPi({ settings: { proc: { enabled: false } } });
  expect((await pi.tool("bash", { command: "touch made", run_in_background: true })).text).toMatch(/Not run.*proc/);
  expect(existsSync(home.path("made"))).toBe(false);
});

test.skipIf(lacks("bwrap"))("leaving the sandbox asks the user, with the reason (bwrap)", async () => {
  const { pi } = await startPi();
  const args = { command: "touch a", dangerouslyDisableSandbox: true, description: "Needs the daemon" };
  expect((await pi.tool("bash", args)).isError).toBe(true);
  expect(pi.dialogs[0].title).toContain("Needs the daemon");
});

test("an unknown argument stops a change, and is named after a read", async () => {
  const { pi, home } = await startPi({ files: { "a.txt": "text" } });
  const refused = await pi.tool("write", { path: "a.txt", content: "more", append: true });
  expect(refused.text).toBe("Not run. write has no argument append. The keys are path, content.");
  expect(home.read("a.txt")).toBe("text");
  expect((await pi.tool("read", { path: "a.txt", tail: 1 })).text).toMatch(/^text\nNote: read has no argument tail/);
});

test("Edit replaces one occurrence or all, under the guard and rewind", async () => {
  const files = { "a.txt": "one\r\nx $& x\r\nx\r\n", "closed.txt": "x x" };
  const { pi, home } = await startPi({ files, settings: { guard: { deny: ["write:closed.txt"] } } });
  const edit = (args) =>
    pi.tool("Edit", { file_path: home.path("a.txt"), old_string: "x", new_string: "$&y", ...args });
  expect((await edit({ old_string: "one", new_string: "two", replace_all: false })).isError).toBe(false);
  expect((await edit({})).isError).toBe(true);
  expect((await edit({ replace_all: true, old_string: "z" })).text).toContain("is not in it");
  expect((await edit({ replace_all: true, file_path: "closed.txt" })).text).toContain("Refused");
  expect(await edit({ replace_all: true })).toMatchObject({
    isError: false,
    text: expect.stringMatching(/Replaced 3 occurrences/),
  });
  expect([home.read("a.txt"), home.read("closed.txt")]).toEqual(["two\r\n$&y $& $&y\r\n$&y\r\n", "x x"]);
  await pi.command("/rewind 1 files --yes");
  expect(home.read("a.txt")).toBe("two\r\nx $& x\r\nx\r\n");
});

test("a child's calls are mended too, within its own tools", async () => {
  const team = await startTeam(obedient, { files: { "sub/a.txt": "Lighthouse" } });
  const prompt = doing(
    ["Bash", { command: "cat a.txt", workdir: "sub" }],
    ["sqlite", { memory: true, sql: "select 6 * 7" }],
    ["Write", { file_path: "made", content: "" }],
  );
  const args = { subagent_type: "general", description: "Look", prompt, run_in_background: false };
  const { text } = await team.call("Task", { ...args, tools: ["bash", "sqlite"] });
  expect(text).toMatch(/\[Lighthouse\]\n\[.*42.*\]\n\[Tool Write not found/);
});

test("a script's calls are mended, or refused where the tool would change", async () => {
  const { pi, model } = await startPi({
    files: { "sub/a.txt": "Lighthouse" },
    args: ["--tools", "codemode,bash,proc"],
  });
  const run = (args) => call("codemode", { code: `return await tools.bash(${JSON.stringify(args)})` });
  model.script(run({ command: "cat a.txt", workdir: "sub" }), run({ command: "true", run_in_background: true }));
  await pi.prompt("Go");
  expect(model.requests[1].last).toContain("Lighthouse");
  expect(model.requests[2].last).toContain("From a script, call proc");
});

test.skipIf(lacks("tmux"))("a call is drawn as the tool that it means (tmux)", async () => {
  const home = await makeHome({ files: { "sub/a.txt": "ebb\nebb\n" } });
  home.model.script(
    call("Bash", { command: "ls", workdir: "sub" }),
    call("Edit", { file_path: "sub/a.txt", old_string: "ebb", new_string: "flow", replace_all: true }),
    call("apply_patch", { input: "*** Begin Patch\n*** Add File: b.txt\n+b\n*** End Patch" }),
  );
  const terminal = await Terminal.start(home, { rows: 60 });
  await terminal.submit("Go");
  expect(await terminal.waitFor("Done.")).toMatch(/\$ \(in sub\) ls.*edit sub\/a.txt.*\+2 flow.*apply_patch b.txt/s);
});

test("an unknown key inside an edit is refused, and a tool that is off names the way", async () => {
  const { pi, home } = await startPi({ files: { "a.txt": "one" } });
  const edits = [{ oldText: "one", newText: "two", dry_run: true }];
  expect([(await pi.tool("edit", { path: "a.txt", edits })).text, home.read("a.txt")]).toEqual([
    expect.stringContaining("no key dry_run"),
    "one",
  ]);
  expect((await pi.tool("Grep", { pattern: "one" })).text).toContain("Run rg, find or ls in bash");
});
