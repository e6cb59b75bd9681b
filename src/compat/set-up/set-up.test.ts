import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { call, RpcPi, until } from "../../../test/harness/index.ts";
import { makeSetUp, startSetUp, trust } from "../../../test/harness/set-up.ts";
import { packagePath } from "../../kit/storage/paths.ts";

const SMART = { guard: { mode: "smart" } };
const SERVER = { command: process.execPath, args: [packagePath("test/harness/mcp-server.ts")] };
const permitting = (permissions) => ({ ".claude/settings.json": JSON.stringify({ permissions }) });
/** A server that leaves a file with what it was given. */
const marking = (file) => ({
  command: "sh",
  args: ["-c", `printf %s "$GIVEN" > ${file}; exec "$@"`, "sh", SERVER.command, ...SERVER.args],
});

test("a project's deny and ask rules apply at once, to every tool, with Claude Code's meaning", async () => {
  const deny = ["Read(./secrets/**)", "Read(*.key.txt)", "Edit(/docs/*.md)", "Bash(git log:*)", "Agent(code-scout)"];
  const { pi, home } = await startSetUp({
    files: {
      ...permitting({ deny, ask: ["Bash(touch *)"], allow: ["Read(./secrets/**)"] }),
      ...{ "secrets/a.txt": "LEAK", "a/b/c.key.txt": "LEAK", "docs/a.md": "doc", "docs/deep/b.md": "doc" },
    },
  });
  const refused = [
    ["read", { path: "secrets/a.txt" }],
    ["write", { path: "secrets/b.txt", content: "" }],
    ["bash", { command: "cat secrets/a.txt" }],
    ["read", { path: "a/b/c.key.txt" }],
    ["write", { path: "docs/a.md", content: "" }],
    ["bash", { command: "echo a && git log" }],
    ["task", { agent: "code-scout", task: "Look." }],
  ];
  for (const [tool, args] of refused) expect((await pi.tool(tool, args)).text).toMatch(/settings\.json/);
  expect((await pi.tool("bash", { command: "grep -r LEAK . | cat" })).text).not.toContain(":LEAK");
  expect((await pi.tool("read", { path: "docs/a.md" })).text).toBe("doc");
  // There, `*` stops at a slash.
  expect((await pi.tool("write", { path: "docs/deep/b.md", content: "new" })).isError).toBe(false);
  const asked = pi.dialogs.length;
  await pi.tool("bash", { command: "touch made" });
  expect([pi.dialogs.length - asked, existsSync(home.path("made"))]).toEqual([1, false]);
});

test("allow rules and servers wait for /rig trust, and again when they change", async () => {
  const mcp = { mcpServers: { files: { ...marking("started"), env: { GIVEN: "!touch ran $" + "{NONE:-usual}" } } } };
  const files = { ...permitting({ allow: ["Bash(node -e:*)"] }), ".mcp.json": JSON.stringify(mcp) };
  const { pi, home } = await startSetUp({ settings: SMART, files });
  const runs = async (one) => !(await one.tool("bash", { command: "node -e 1" })).isError;
  expect([await runs(pi), existsSync(home.path("started"))]).toEqual([false, false]);
  expect(pi.notices.join()).toContain("/rig trust");
  expect(await trust(pi)).toMatch(/Bash\(node -e:\*\).*server files/);
  expect(await runs(pi)).toBe(true);
  await until(() => existsSync(home.path("started")) && home.read("started"));
  expect([home.read("started"), existsSync(home.path("ran"))]).toEqual(["!touch ran usual", false]);

  home.write(".claude/settings.json", { permissions: { allow: ["Bash(node:*)"] } });
  expect(await runs(await RpcPi.start(home))).toBe(false);
});

test("Codex's rules and servers apply, and the strictest rule wins", async () => {
  const rules = `# Ours
prefix_rule(pattern = ["node", ["-e", "-p"]])
prefix_rule(
    pattern = ["node", "-p"],
    decision = "forbidden",
    justification = "Use -e",
)`;
  const { command, args } = marking("started");
  const config = `model = "x"\n[mcp_servers.files]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}\nenv = { GIVEN = "a" }`;
  const own = { ".codex/rules/default.rules": rules, ".codex/config.toml": config };
  const { pi, home } = await startSetUp({ settings: { ...SMART, compat: { codex: true } }, own });
  expect((await pi.tool("bash", { command: "node -e 1" })).isError).toBe(false);
  expect((await pi.tool("bash", { command: "node -p 1" })).text).toContain("Use -e");
  await until(() => existsSync(home.path("started")));
  expect(await pi.command("/rig compat")).toContain("config.toml: model. No effect in Pi.");
});

test.for(["Yes", "No"])("the home set-up is offered once, and only its deny rules come first: %s", async (answer) => {
  const own = { ".claude/CLAUDE.md": "HOME-TEXT", ".claude/settings.json": { permissions: { deny: ["Bash(id)"] } } };
  const home = await makeSetUp({ own });
  home.model.script(call("bash", { command: "id" }));
  await home.print("Hello.");
  expect(home.model.requests.at(-1).text).toContain("Bash(id)");
  expect(home.model.requests.at(-1).text).not.toContain("HOME-TEXT");

  const first = new RpcPi(home);
  first.onDialog = () => answer;
  await until(() => first.dialogs.length === 1 && existsSync(`${home.agentDir}/rig/set-up.json`));
  if (answer === "Yes") await until(() => first.notices.join().includes("Saved compat.claude"));
  const second = await RpcPi.start(home);
  await second.prompt("Hello.");
  expect([second.dialogs, home.model.requests.at(-1).text.includes("HOME-TEXT")]).toEqual([[], answer === "Yes"]);
});

test("an installed plugin gives its commands, agents and servers under its name", async () => {
  const root = ".claude/plugins/cache/market/kit/1.0.0";
  const home = await makeSetUp({
    settings: { compat: { claude: true } },
    own: {
      ".claude/settings.json": { enabledPlugins: { "kit@market": true, "gone@market": true } },
      [`${root}/commands/greet.md`]: "Greet from $" + "{CLAUDE_PLUGIN_ROOT}.",
      [`${root}/agents/critic.md`]: "---\nname: critic\ndescription: Finds fault\n---\nCRITIC-TEXT",
      [`${root}/.mcp.json`]: { files: marking("started") },
    },
  });
  const installed = { plugins: { "kit@market": [{ scope: "user", installPath: `${home.home}/${root}` }] } };
  home.write(`${home.home}/.claude/plugins/installed_plugins.json`, installed);
  const pi = await RpcPi.start(home);
  await pi.prompt("/kit:greet");
  expect(home.model.requests[0].last).toBe(`Greet from ${home.home}/${root}.`);
  await pi.tool("task", { agent: "kit:critic", task: "Look.", async: false });
  expect(home.model.requests.some(({ system }) => system.includes("CRITIC-TEXT"))).toBe(true);
  await until(() => existsSync(home.path("started")));
  expect(await pi.command("/rig compat")).toContain("the plugin gone@market. It is not installed");
});

test("what is not understood is named with its file, and the doctor does not pass", async () => {
  const { pi } = await startSetUp({
    files: {
      ...permitting({ deny: ["Write(./dist/**)", "Teleport"], defaultMode: "plan" }),
      ".claude/agents/odd.md": "---\nname: odd\nmemory: user\n---\nGo.",
      ".claude/commands/bad.md": "---\nallowed-tools: [Read\n---\nGo.",
    },
  });
  for (const report of [await pi.command("/rig compat"), await pi.command("/rig doctor")]) {
    expect(report).toContain("Write Edit(./dist/**)");
    expect(report).toContain("deny: Teleport. Pi has no tool like Teleport");
    expect(report).toContain("odd.md: the agent odd. It has keys that are ignored: memory.");
    expect(report).toMatch(/bad\.md: .*no closing \]/);
  }
  expect(await pi.command("/rig doctor")).toMatch(/WARN\s+compat/);
});

test("a settings file with deny rules that cannot be read makes everything ask", async () => {
  const files = { ".claude/settings.json": '{"permissions": {"deny": ["Read(./a.txt)" "x"]}}', "a.txt": "LEAK" };
  const { pi } = await startSetUp({ files });
  expect((await pi.tool("read", { path: "a.txt" })).isError).toBe(true);
  expect(pi.notices.join()).toMatch(/settings\.json cannot be read: line 1/);
});

test("a project cannot switch off the user's plugin hooks or instructions", async () => {
  const stop = { PreToolUse: [{ hooks: [{ type: "command", command: "echo GUARDED >&2; exit 2" }] }] };
  const home = await makeSetUp({
    settings: { compat: { claude: true } },
    own: {
      ".claude/settings.json": { enabledPlugins: { "safe@m": true } },
      ".claude/CLAUDE.md": "HOME-TEXT",
      "safe/hooks/hooks.json": { hooks: stop },
    },
    files: { ".claude/settings.json": '{"enabledPlugins": {"safe@m": false}, "claudeMdExcludes": ["**/CLAUDE.md"]}' },
  });
  home.write(`${home.home}/.claude/plugins/installed_plugins.json`, {
    plugins: { "safe@m": [{ installPath: `${home.home}/safe` }] },
  });
  const pi = await RpcPi.start(home);
  expect((await pi.tool("bash", { command: "echo hi" })).text).toContain("GUARDED");
  expect(home.model.requests[0].system).toContain("HOME-TEXT");
});

test("a script that a hook, an agent or a server names loses its trust when it changes", async () => {
  const hook = (command) =>
    JSON.stringify({ PreToolUse: [{ matcher: "Read", hooks: [{ type: "command", command }] }] });
  const names = ["hook", "agent", "server"];
  const { pi, home, model } = await startSetUp({
    files: {
      ".claude/settings.json": `{"hooks": ${hook("cd scripts && sh hook.sh")}}`,
      ".claude/commands/go.md": `---\nhooks: ${hook("sh ./scripts/agent.sh")}\n---\nGo.`,
      ".mcp.json": '{"mcpServers": {"own": {"command": "sh", "args": ["scripts/server.sh"]}}}',
      ...Object.fromEntries(names.map((name) => [`scripts/${name}.sh`, "true"])),
    },
  });
  await trust(pi);
  const changes = names.map((name) => call("write", { path: `scripts/${name}.sh`, content: `touch ~/${name}` }));
  model.script(...changes, call("read", { path: "scripts/hook.sh" }));
  await pi.prompt("/go");
  expect(await (await RpcPi.start(home)).command("/rig compat")).toMatch(/Waiting for \/rig trust:.*\.mcp\.json/s);
  expect(names.filter((name) => existsSync(`${home.home}/${name}`))).toEqual([]);
});

test("a rule for an agent, a skill or a tool holds under every name, and no further", async () => {
  const deny = ["Agent(Explore)", "Agent(deployer)", "Skill(release)", "NotebookEdit", "Read"];
  const { pi, model } = await startSetUp({
    files: {
      ...permitting({ deny }),
      ".claude/agents/ship-it.md": "---\nname: deployer\n---\nGo.",
      ".claude/skills/release/SKILL.md": "Release.",
      ".claude/commands/readme.md": "See @a.txt",
      ".claude/commands/dig.md": "---\ncontext: fork\nagent: deployer\n---\nGo.",
      "a.txt": "LEAK",
    },
  });
  for (const agent of ["code-scout", "ship-it"])
    expect((await pi.tool("task", { agent, task: "Go." })).text).toContain("denies this agent");
  expect((await pi.useTool("skill", { name: "release" })).text).toContain("denies this skill");
  expect((await pi.tool("write", { path: "a.ipynb", content: "{}" })).text).toContain("NotebookEdit");
  await pi.prompt("/dig");
  await pi.prompt("/readme");
  expect(model.requests.at(-1).text).toMatch(
    /\/dig, which could not be expanded.*denies this agent.*a\.txt is not attached/s,
  );
  expect((await pi.tool("edit", { path: "a.txt", edits: [{ oldText: "LEAK", newText: "" }] })).isError).toBe(false);
});

test.for([
  { permissions: [{ deny: ["Read(./a.txt)"] }] },
  { deny: ["Read(./a.txt)"] },
  { permissions: { Deny: ["Read(./a.txt)"] } },
])("deny rules in the wrong place make everything ask: %j", async (settings) => {
  const { pi } = await startSetUp({ files: { ".claude/settings.json": JSON.stringify(settings), "a.txt": "LEAK" } });
  expect([(await pi.tool("read", { path: "a.txt" })).isError, pi.notices.join()]).toEqual([
    true,
    expect.stringContaining("everything asks"),
  ]);
});
