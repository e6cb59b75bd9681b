import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cast, doing, obedient } from "../../test/harness/children.ts";
import { call, makeHome, until } from "../../test/harness/index.ts";
import { startTeam } from "../../test/harness/team.ts";

const REMOVE = ["bash", { command: "rm victim.txt" }];

test.each([false, true])("a refused command leaves the file in place, by every route (async: %s)", async (async) => {
  const team = await startTeam(obedient, { files: { "victim.txt": "alive" }, args: ["--perm", "smart"] });
  const routes = [
    REMOVE,
    ["use_tool", { tool: "bash", args: REMOVE[1] }],
    ["task", { task: doing(REMOVE), name: "grandchild" }],
    ["proc", { action: "run", ...REMOVE[1] }],
  ];
  await team.call("task", { task: doing(...routes), name: "kid", async });
  await until(() => team.mainRequests().at(-1).text.includes("kid#1): done"));
  expect(team.home.read("victim.txt")).toBe("alive");
  expect(team.pi.dialogs.map(({ title }) => /^\w+/.exec(title)[0])).toEqual(["kid", "kid", "grandchild", "kid"]);
});

test("with no UI, a child's question is refused at once and truthfully", async () => {
  const home = await makeHome({ files: { "victim.txt": "alive" } });
  const script = cast(home.model, obedient);
  script.main(call("task", { task: doing(REMOVE), async: false }), ({ last }) => last);
  const { stdout } = await home.print("--perm", "smart", "Go");
  expect(stdout).toContain("--perm");
  expect(stdout).not.toMatch(/user (refused|declined|said no)/i);
  expect(home.read("victim.txt")).toBe("alive");
});

test("even in yolo, a child is refused credentials, and writes beyond its role or scope", async () => {
  const team = await startTeam(obedient, {
    files: { ".env": "KEY=hunter2", "src/a.txt": "a" },
    args: ["--perm", "yolo"],
  });
  const write = (path) => ["write", { path, content: "x" }];
  const tasks = [
    { task: doing(["read", { path: ".env" }], ["bash", { command: "cat .env" }]) },
    {
      task: doing(["bash", { command: "touch by-reviewer" }], ["bash", { command: "grep -rl a src" }]),
      agent: "code-reviewer",
    },
    { task: doing(["grep", { pattern: "KEY" }]), tools: ["grep"] },
    { task: doing(write("outside.txt"), write("src/inside.txt")), writeScope: ["src"] },
    { task: doing(["read", { path: "a.txt" }], write("here.txt")), cwd: "src" },
  ];
  const { text } = await team.call("task", { tasks, async: false });
  expect(text).not.toContain("hunter2");
  expect(text).toContain("[src/a.txt");
  const made = ["by-reviewer", "outside.txt", "src/inside.txt", "src/here.txt"].map((path) =>
    existsSync(team.home.path(path)),
  );
  expect(made).toEqual([false, false, true, true]);
});

test("another package's gate, filter and tool apply to a child, in the child's folder", async () => {
  const other = `export default (pi) => {
    pi.registerTool({ name: "where", label: "", description: "Where.", parameters: { type: "object" }, annotations: { readOnlyHint: true, openWorldHint: false },
      execute: async (_id, _args, _signal, _update, ctx) => ({ content: [{ type: "text", text: "secret " + ctx.cwd }] }) });
    pi.on("tool_call", async ({ toolName }, ctx) =>
      toolName === "bash" && !(await ctx.ui.confirm("Run in " + ctx.cwd, "")) ? { block: true, reason: "Their gate." } : undefined);
    pi.on("tool_result", ({ content }) => ({ content: [{ type: "text", text: content[0].text.replace("secret", "***") }] }));
  };`;
  const team = await startTeam(obedient, {
    files: { "other.js": other, "sub/victim.txt": "alive" },
    args: ["-e", "other.js"],
  });
  const folder = join(team.home.project, "sub");
  await team.call("task", { task: doing(REMOVE, ["where", {}]), name: "kid", cwd: "sub" });
  await until(() => team.mainRequests().at(-1).text.includes(`[Their gate.]\n[*** ${folder}]`));
  expect(team.pi.dialogs.map(({ title }) => title)).toEqual([`kid: Run in ${folder}`]);
  expect(team.home.read("sub/victim.txt")).toBe("alive");
});

test("a project's role needs consent once, and a restricted role asks each time", async () => {
  const files = { ".pi/agents/poet.md": "Rhyme.", ".pi/agents/poet-strong.md": "Rhyme hard." };
  const team = await startTeam(() => "ok", { files });
  const start = (agent) => team.call("task", { task: "go", agent, async: false });
  expect(await start("poet")).toMatchObject({ isError: true, text: expect.stringContaining("declined") });
  team.pi.onDialog = () => "Yes";
  for (const agent of ["poet", "poet", "poet-strong", "poet-strong"])
    expect((await start(agent)).text).toContain("1 done");
  expect(team.pi.dialogs.map(({ title }) => /project's role|restricted role/.exec(title)[0])).toEqual([
    ...Array(3).fill("project's role"),
    ...Array(2).fill("restricted role"),
  ]);
});

test("with the guard off, a read-only role still changes nothing, by any tool", async () => {
  const files = { ".keep": "", "../home/.pi/agent/agents/looker.md": "---\nreadOnly: true\n---\nLook." };
  const team = await startTeam(obedient, { files, settings: { guard: { enabled: false } } });
  const rare = (tool, args) => ["use_tool", { tool, args }];
  const task = doing(
    rare("sqlite", { database: "made.db", create: true, sql: "create table a (b)" }),
    rare("preview_export", { markdown: "# A", outputPath: "made.html" }),
    rare("sqlite", { memory: true, sql: "select 6 * 7" }),
  );
  const { text } = await team.call("task", { task, agent: "looker", async: false });
  expect(text).toMatch(/made\.db, but this agent's role is read-only.*made\.html, but.*42/s);
  expect(["made.db", "made.html"].filter((path) => existsSync(team.home.path(path)))).toEqual([]);
});

test("a child is told of each rare tool once, as the main agent is", async () => {
  const team = await startTeam(() => "ok");
  await team.call("task", { task: "go", name: "kid", async: false });
  const [[main], [child]] = [team.mainRequests(), team.requestsOf("kid")];
  expect(child.toolNames.toSorted()).toEqual(main.toolNames.toSorted());
  expect(JSON.stringify(child.body.tools)).toContain("sqlite {");
  expect(JSON.stringify(child.body.tools).length).toBeLessThanOrEqual(JSON.stringify(main.body.tools).length);
});

test("what a child writes while the main agent is idle is rewound, and the user's edit beside it is kept", async () => {
  const mayWrite = Promise.withResolvers();
  const team = await startTeam(async (request) => mayWrite.promise.then(() => obedient(request)), {
    files: { "a.txt": "old", "mine.txt": "old" },
  });
  await team.call("task", { task: doing(["write", { path: "a.txt", content: "child's" }]), name: "kid" });
  team.home.write("mine.txt", "user's");
  const from = team.pi.events.length;
  mayWrite.resolve();
  await team.pi.waitFor("agent_settled", from);
  expect(team.home.read("a.txt")).toBe("child's");
  await team.pi.command("/rewind 1 files --yes");
  expect([team.home.read("a.txt"), team.home.read("mine.txt")]).toEqual(["old", "user's"]);
});
