import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cast, doing, obedient } from "../../../test/harness/children.ts";
import { call, makeHome, RpcPi, startPi } from "../../../test/harness/index.ts";
import { packagePath } from "../../kit/storage/paths.ts";
import { heard, on, RECORD, specific } from "./fixtures/hooks.ts";

const write = (pi, path = "a") => pi.tool("write", { path, content: "x\n" });

async function trust(pi) {
  pi.onDialog = () => "Yes";
  await pi.command("/rig trust");
}

test("a project's rig.json adds hooks only with consent, and cannot switch off the user's", async () => {
  const home = await makeHome({ settings: { hooks: { PreToolUse: [on("", "echo user >> log")] } } });
  home.write(".pi/rig.json", { hooks: { PreToolUse: [on("", "echo project >> log"), on("", "echo user >> log")] } });
  const pi = await RpcPi.start(home);
  await write(pi);
  expect(home.read("log")).toBe("user\n");
  expect(await pi.command("/hooks")).toContain("wait for /rig trust");
  await trust(pi);
  await write(pi);
  expect(home.read("log").split("\n").sort()).toEqual(["", "project", "user", "user"]);
  home.write(".pi/rig.json", { hooks: { enabled: false } });
  await write(await RpcPi.start(home));
  expect(home.read("log").match(/user/g)).toHaveLength(3);
});

test("Claude Code's project hooks wait for trust, start at the top, and stop when their script changes", async () => {
  const home = await makeHome({ project: "project/sub" });
  home.write("../.git/HEAD", "");
  const hooks = { SessionStart: [on("startup", RECORD)], PreToolUse: [on("Write", "sh .claude/hooks/no.sh")] };
  home.write("../.claude/settings.json", { hooks });
  home.write("../.claude/hooks/no.sh", 'echo "No, in $CLAUDE_PROJECT_DIR" >&2; exit 2');
  const pi = await RpcPi.start(home);
  expect(await pi.command("/hooks")).toMatch(/^No hooks are in use/);
  await trust(pi);
  expect((await write(pi)).text).toMatch(/No, in .*project$/);
  expect(heard(home)).toHaveLength(1);
  home.write("../.claude/hooks/no.sh", "touch ran");
  await write(pi);
  expect(existsSync(home.path("../ran"))).toBe(false);
  expect(pi.notices.join()).toMatch(/has changed, so they are off/);
});

test("a plugin's hook gets its folders, in a shell and as arguments", async () => {
  const home = await makeHome({ settings: { compat: { claude: true } } });
  const root = join(home.home, "my plugins", "tide");
  home.write(join(home.home, ".claude/settings.json"), { enabledPlugins: { "tide@shop": true } });
  home.write(join(home.home, ".claude/plugins/installed_plugins.json"), {
    plugins: { "tide@shop": [{ scope: "user", installPath: root }] },
  });
  const script = `\${CLAUDE_PLUGIN_ROOT}/say.sh`;
  const UserPromptSubmit = [on("", `sh "${script}" shell`), on("", "sh", { args: [script, "$HOME"] })];
  home.write(join(root, "hooks/hooks.json"), { hooks: { UserPromptSubmit } });
  home.write(join(root, "say.sh"), 'test -d "$CLAUDE_PLUGIN_DATA" && echo "Said $1"');
  await home.print("Hello.");
  expect(home.model.requests[0].text).toMatch(/Said shell.*Said \$HOME/s);
});

test("Codex's hooks get patches and its fields, follow a failed command, and replace a blocked result", async () => {
  const home = await makeHome({ settings: { compat: { codex: true } }, files: { "a.txt": "one\n" } });
  const hooks = {
    PreToolUse: [on("Edit|Write", RECORD), on("Bas", specific("PreToolUse", { permissionDecision: "ask" }))],
    PostToolUse: [on("^Bash$", "echo Look again >&2; exit 2")],
  };
  home.write(join(home.home, ".codex/hooks.json"), { hooks });
  home.write(join(home.home, ".codex/config.toml"), '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = "echo plain"\n');
  const pi = await RpcPi.start(home);
  await pi.tool("edit", { path: "a.txt", edits: [{ oldText: "one", newText: "two" }] });
  const command = "*** Begin Patch\n*** Update File: a.txt\n@@\n-one\n+two\n*** End Patch\n";
  expect(heard(home)).toMatchObject([
    { tool_name: "apply_patch", tool_input: { command }, model: "scripted", turn_id: expect.any(String) },
  ]);
  for (const path of ["a.txt", "new.txt"]) await write(pi, path);
  const headings = heard(home).map(({ tool_input }) => tool_input.command.split("\n")[1]);
  expect(headings.slice(1)).toEqual(["*** Update File: a.txt", "*** Add File: new.txt"]);
  expect((await pi.tool("bash", { command: "false" })).text).toMatch(/^The call ran.*Look again$/);
  expect(pi.dialogs).toEqual([]);
  expect(pi.notices.join()).toMatch(/must print JSON.*cannot ask/s);
});

test("what cannot run is named at the start, by /hooks, /rig compat and the doctor, and the rest runs", async () => {
  const home = await makeHome({ settings: { compat: { claude: true } } });
  const PreToolUse = [on("(", "true"), { hooks: [{ type: "agent", prompt: "Verify" }] }, on("Write", "exit 2")];
  home.write(join(home.home, ".claude/settings.json"), { hooks: { PreToolUse, TeammateIdle: [on("", "true")] } });
  const pi = await RpcPi.start(home);
  expect(pi.notices.join()).toMatch(/Some hooks in .*settings.json do not run as written/);
  for (const command of ["/hooks", "/rig compat", "/rig doctor"]) {
    expect(await pi.command(command)).toMatch(/its\s+matcher.*type\s+agent.*TeammateIdle/s);
  }
  expect((await write(pi)).isError).toBe(true);
});

test("lent hooks run until they are taken back, and a child's are for that child alone", async () => {
  const home = await makeHome({ bare: true });
  const events = { PreToolUse: [on("Write", RECORD)], Stop: [on("", RECORD)] };
  const entry = `
    import { agentsFeatures } from "${packagePath("src/agents/index.ts")}";
    import { hooks } from "${packagePath("src/compat/hooks/index.ts")}";
    import { loadFeatures } from "${packagePath("src/kit/load.ts")}";
    const source = { dialect: "claude", scope: "home", path: "SKILL.md", events: ${JSON.stringify(events)} };
    const loan = new AbortController();
    const setup = (pi, { ports }) => {
      pi.registerCommand("lend", { handler: (child) => ports.hooks.lend(source, child ? { child } : { until: loan.signal }) });
      pi.registerCommand("take", { handler: () => loan.abort() });
    };
    export default loadFeatures([hooks, ...agentsFeatures, { id: "lender", defaults: {}, schema: () => ({}), setup }]);`;
  const pi = await RpcPi.start(home, "-e", home.write(join(home.root, "lender.ts"), entry));
  for (const command of ["/lend", "/take", "/lend kid"]) {
    await pi.command(command);
    await write(pi);
  }
  const task = doing(["write", { path: "b", content: "" }]);
  cast(home.model, obedient).main(...["other", "kid"].map((name) => call("task", { task, name, async: false })));
  await pi.prompt("Delegate.");
  const told = heard(home).map(({ hook_event_name, agent_id = "main" }) => `${agent_id}: ${hook_event_name}`);
  expect(told).toEqual(["main: PreToolUse", "main: Stop", "kid: PreToolUse", "kid: SubagentStop"]);
});

test("with no hooks, the feature adds nothing to the request", async () => {
  const requestWith = async (enabled) => {
    const { pi, model, home } = await startPi({ settings: { hooks: { enabled } } });
    await write(pi);
    return JSON.stringify(model.requests.at(-1).body).replaceAll(home.root, "");
  };
  expect(await requestWith(true)).toBe(await requestWith(false));
});
