import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { doing, obedient } from "../../test/harness/children.ts";
import { call } from "../../test/harness/index.ts";
import { startTeam } from "../../test/harness/team.ts";
import { lookUpModel } from "../kit/settings/models.ts";
import { parseRole } from "./role.ts";

const parse = (head, origin) =>
  parseRole({ source: "user", path: "x.md", name: "x", origin }, `---\n${head}\n---\nGo.`);
const agent = (name, head) => ({ [`.claude/agents/${name}.md`]: `---\nname: ${name}\n${head}\n---\nROLE-TEXT` });
const WRITES = doing(["write", { path: "a", content: "" }], ["bash", { command: "touch b" }], ["read", { path: "c" }]);

test.for([
  ["tools: Read, Glob, WebFetch, mcp__my-db", { tools: ["read", "find", "fetch", "read_url", "mcp__my_db__*"] }],
  ["tools:\n  read: true\n  grep: true", { tools: ["read", "grep"], readOnly: false }],
  ["tools:\n  write: false\n  edit: false", { tools: undefined, disallowed: ["write", "edit"], readOnly: true }],
  ["disallowedTools: [Bash]", { disallowed: ["bash", "proc"], readOnly: false }],
  ["permissionMode: plan\ntools:", { tools: undefined, readOnly: true, notes: [] }],
  ["tools: Bash(git diff:*)", { tools: ["bash", "proc"], notes: [expect.stringContaining("is not limited")] }],
  ["description: Use when: stuck\nmodel: inherit\neffort: High", { description: "Use when: stuck", model: ":high" }],
])("a role with %j", ([head, expected]) => {
  expect(parse(head, { dialect: "claude" })).toMatchObject(expected);
});

test("an alias is the newest of its family, or the one in use", () => {
  const ids = ["claude-3-5-sonnet-20241022", "claude-sonnet-4-20250514", "claude-sonnet-4-5", "claude-opus-4-1"];
  const models = ids.map((id) => ({ provider: "p", id }));
  const found = (name, model) => lookUpModel(name, { model }, models)?.id;
  expect([found("Sonnet"), found("sonnet[1m]", models[0]), found("haiku")]).toEqual([ids[2], ids[0], undefined]);
});

test.for([
  [agent("critic", "disallowedTools: Write, Edit")],
  [
    {
      ".codex/agents/critic.toml": 'name = "critic"\nsandbox_mode = "read-only"\ndeveloper_instructions = "ROLE-TEXT"',
    },
  ],
])("an agent that may not write cannot, by any tool, and starts with no question: %j", async ([files]) => {
  const team = await startTeam(obedient, { files: { ...files, c: "READ-TEXT" } });
  const { text } = await team.call("task", { agent: "critic", task: WRITES, async: false });
  expect(text).toContain("READ-TEXT");
  expect(team.requestsOf("critic")[0].system).toContain("ROLE-TEXT");
  expect([existsSync(team.home.path("a")), existsSync(team.home.path("b")), team.pi.dialogs]).toEqual([
    false,
    false,
    [],
  ]);
});

test("an agent starts without what is not there, and its report says so", async () => {
  const head = "model: opus\ntools: Read, Teleport\nskills: style, absent";
  const files = { ...agent("critic", head), ".claude/skills/style/SKILL.md": "STYLE-TEXT" };
  const team = await startTeam(() => "Fine.", { files });
  const { text } = await team.call("task", { agent: "critic", task: "Look.", async: false });
  expect(text).toMatch(/Fine\..*model opus is not available.*cannot have here: Teleport.*the skill absent/s);
  expect(team.requestsOf("critic")[0]).toMatchObject({
    toolNames: ["read"],
    system: expect.stringContaining("STYLE-TEXT"),
  });
});

test("maxTurns ends a child, and isolation gives it a worktree", async () => {
  const files = agent("busy", "maxTurns: 2\nisolation: worktree");
  const team = await startTeam(() => call("write", { path: "a", content: "" }), { files });
  await team.home.exec("sh", ["-c", "git init -q && git add . && git commit -qm Start"]);
  const { text } = await team.call("task", { agent: "busy", task: "Go.", async: false });
  expect(text).toMatch(/used its role's 2 turns.*on the branch rig\/busy/s);
  expect([team.requestsOf("busy").length, existsSync(team.home.path("a"))]).toEqual([2, false]);
});
