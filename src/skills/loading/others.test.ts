import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { cast, doing, obedient } from "../../../test/harness/children.ts";
import { call, RpcPi } from "../../../test/harness/index.ts";
import { makeSetUp, startSetUp, trust } from "../../../test/harness/set-up.ts";
import { occurrences } from "../../../test/harness/team.ts";

const FIX = `---
description: Fix: an issue
argument-hint: [number] [rank]
---
Fix $0 at $1. Said: !\`echo $ARGUMENTS\`
Follow @docs/style.md, not @private/a.md.`;
const PROJECT = {
  ".claude/commands/git/fix.md": FIX,
  ".claude/settings.json": '{"permissions": {"deny": ["Read(./private/**)", "Bash(touch *)"]}}',
  "docs/style.md": "STYLE-TEXT",
  "private/a.md": "LEAK",
};

test("a command gets its arguments, output and files, all through the guard, with and without a UI", async () => {
  const { pi, home, model } = await startSetUp({ files: { ...PROJECT, ".claude/commands/mark.md": "!`touch made`" } });
  const { commands } = await pi.send({ type: "get_commands" });
  expect(commands.find(({ name }) => name === "git:fix").description).toBe("[number] [rank] — Fix: an issue");
  await pi.prompt("/git:fix 12 '; touch made'");
  await home.print("/fix 12 '; touch made'");
  const [typed, printed] = model.requests.map(({ last }) => last);
  expect(typed).toContain("Fix 12 at ; touch made. Said: 12 ; touch made\n");
  expect(typed).toMatch(/STYLE-TEXT.*private\/a\.md is not attached: .*settings\.json/s);
  expect(printed).toBe(typed);
  await pi.prompt("/mark now");
  expect(model.requests.at(-1).last).toMatch(/no output from `touch made`.*ARGUMENTS: now$/s);
  expect([existsSync(home.path("made")), pi.dialogs]).toEqual([false, []]);
});

test("a name that is taken stays with its owner, and the report gives the other", async () => {
  const own = { ".codex/prompts/draft.md": "Draft $1 for $WHO.", ".claude/commands/draft.md": "Draft." };
  const files = { ".claude/commands/README.md": "Not a command.", ".claude/commands/skills.md": "THEIR-SKILLS" };
  const { pi, model } = await startSetUp({ own, files, settings: { compat: { claude: true, codex: true } } });
  expect(await pi.command("/skills debug")).toContain("debug-failure");
  await pi.prompt("/claude:skills");
  await pi.prompt("/prompts:draft notes WHO=Ana");
  expect(model.requests.map(({ last }) => last)).toEqual(["THEIR-SKILLS", "Draft notes for Ana."]);
  expect(await pi.command("/rig compat")).toContain("/claude:skills. /skills is another command here.");
});

test("a skill is listed, loads by path, name or touched file, and comes back filled in after compaction", async () => {
  const files = {
    ".claude/skills/deploy/SKILL.md": "# Deploy things\nDEPLOY to $ARGUMENTS.",
    ".claude/skills/sql/SKILL.md":
      "---\ndescription: Use when: SQL\npaths: *.sql\nuser-invocable: false\n---\nSQL-TEXT",
    "a.sql": "select 1",
  };
  const { pi, model } = await startSetUp({ files, piSettings: { compaction: { keepRecentTokens: 1 } } });
  expect((await pi.tool("read", { path: "a.sql" })).text).toContain("SQL-TEXT");
  expect(model.requests[0].system).toMatch(/<description>Deploy things<.*<description>Use when: SQL</s);
  const { commands } = await pi.send({ type: "get_commands" });
  expect(commands.map(({ name }) => name).filter((name) => /deploy|sql/.test(name))).toEqual(["deploy"]);
  expect((await pi.useTool("skill", { name: "deploy", args: "test" })).text).toContain("DEPLOY to test.");
  await pi.prompt("/deploy live");
  await pi.prompt("And on.");
  await pi.send({ type: "compact" });
  await pi.prompt("Go on.");
  expect(model.requests.at(-1).text.match(/DEPLOY to .*/g)).toEqual(["DEPLOY to live."]);
  expect(occurrences(model.requests.at(-1).system, "<name>deploy<")).toBe(1);
});

test("allowed-tools needs trust, lasts for its run, and never beats a deny rule", async () => {
  const files = {
    ".claude/commands/go.md": "---\nallowed-tools: Bash(node -e:*), Bash(touch:*)\n---\nGo.",
    ".claude/settings.json": PROJECT[".claude/settings.json"],
  };
  const { pi, model } = await startSetUp({ files, settings: { guard: { mode: "smart" } } });
  const runs = async (prompt, command) => {
    model.script(call("bash", { command }));
    return !(await pi.prompt(prompt)).find(({ type }) => type === "tool_execution_end").isError;
  };
  expect(await runs("/go", "node -e 1")).toBe(false);
  expect(pi.notices.join()).toContain("go: its allowed-tools and hooks are off");
  expect(await trust(pi)).toContain("Bash(node -e:*)");
  expect(await runs("/go", "node -e 1")).toBe(true);
  expect([await runs("/go", "touch made"), await runs("Go.", "node -e 1")]).toEqual([false, false]);
});

test("context: fork runs in a child, and an alias that is not there means the current model", async () => {
  const files = {
    ".claude/skills/dig/SKILL.md": "---\ncontext: fork\nagent: Explore\nmodel: haiku\n---\nDIG into $0.",
    ".claude/commands/quick.md": "---\nmodel: haiku\n---\nQuick.",
  };
  const { pi, model } = await startSetUp({ files });
  const script = cast(model, ({ last }) => `Found by ${/DIG into \w+/.exec(last)}`);
  await pi.prompt("/dig auth");
  expect(script.mainRequests()[0].last).toMatch(/^dig has run in the child agent code-scout.*Found by DIG into auth$/s);
  await pi.prompt("/quick");
  expect([script.mainRequests()[1].last, pi.notices.at(-1)]).toEqual(["Quick.", expect.stringContaining("haiku")]);
});

test("a skill of Pi's own that is not quite YAML loads, and a linked SKILL.md reads without a question", async () => {
  const own = {
    ".pi/agent/skills/sql/SKILL.md": "---\nname: sql\ndescription: Use when: SQL\nglobs: *.sql\n---\nSQL-TEXT",
    ".pi/agent/skills/bad/SKILL.md": "---\ndescription: [open\n---\nText.",
    "dotfiles/tidy.md": "---\nname: tidy\ndescription: Tidy\n---\nTIDY-TEXT",
    ".ssh/id_rsa": "LEAK",
  };
  const home = await makeSetUp({ own, files: { "a.sql": "select 1" }, parent: "/var/tmp" });
  const link = (target, folder) => {
    mkdirSync(folder, { recursive: true });
    symlinkSync(`${home.home}/${target}`, `${folder}/SKILL.md`);
  };
  link("dotfiles/tidy.md", `${home.agentDir}/skills/tidy`);
  link(".ssh/id_rsa", home.path(".claude/skills/key"));
  const pi = await RpcPi.start(home, "--perm", "smart");
  expect((await pi.tool("read", { path: `${home.agentDir}/skills/tidy/SKILL.md` })).text).toContain("TIDY-TEXT");
  expect((await pi.tool("read", { path: "a.sql" })).text).toContain("SQL-TEXT");
  expect(home.model.requests[0].system).toContain("Use when: SQL");
  expect([home.model.requests[0].system.includes("LEAK"), pi.dialogs]).toEqual([false, []]);
  expect(await pi.command("/rig doctor")).toMatch(/WARN\s+skills.*bad\/SKILL\.md.*no closing \]/);
});

test("the hooks of a command or an agent need trust, and last for that run or agent alone", async () => {
  const head = (mark) =>
    `---\nhooks:\n  PreToolUse:\n    - hooks:\n        - {type: command, command: "printf ${mark} >> marks"}\n---\nGo.`;
  const files = { ".claude/commands/go.md": head("c"), ".claude/agents/critic.md": head("a"), marks: "" };
  const { pi, home, model } = await startSetUp({ files });
  const script = cast(model, obedient);
  const read = ["read", { path: "marks" }];
  const play = async () => {
    script.main(
      call(...read),
      "Done.",
      call("task", { agent: "critic", task: doing(read), async: false }),
      call(...read),
    );
    await pi.prompt("/go");
    await pi.prompt("Delegate.");
    return home.read("marks");
  };
  expect([await play(), script.mainRequests().at(-1).text]).toEqual([
    "",
    expect.stringContaining("role's hooks are off"),
  ]);
  await trust(pi);
  expect(await play()).toBe("ca");
});
