import { expect, test } from "vitest";
import { stepOf } from "../../../test/harness/children.ts";
import { call } from "../../../test/harness/index.ts";
import { startTeam } from "../../../test/harness/team.ts";

test("a child that names a tool it lacks is offered only its own", async () => {
  const team = await startTeam((request) =>
    stepOf(request) === 0 ? call("use_tool", { tool: "sqlite" }) : request.last,
  );
  const { text } = await team.call("task", { task: "Query.", tools: ["read", "git"], async: false });
  expect(text).toContain("Use one of: git.");
});

test("with habits off, whoever calls a rare tool by name is pointed to use_tool", async () => {
  const team = await startTeam((request) => (stepOf(request) === 0 ? call("git", {}) : request.last), {
    settings: { habits: { enabled: false } },
  });
  const pointer = 'through use_tool: {"tool": "git"';
  expect((await team.call("task", { task: "Look.", tools: ["read", "git"], async: false })).text).toContain(pointer);
  expect((await team.call("task", { task: "Look.", tools: ["read", "sqlite"], async: false })).text).not.toContain(
    pointer,
  );
});
