// Machines and folders that are not as a developer's usually are.
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cast, stepOf } from "./harness/children.ts";
import { PI_CLI } from "./harness/home.ts";
import { call, makeHome, RpcPi, startPi } from "./harness/index.ts";
import { lacksSandbox } from "./harness/sandbox.ts";

const rare = (tool, args) => call("use_tool", { tool, args });
const results = ({ body }) => body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);

/** Print mode with other mounts, since permissions do not stop root. */
function printIn(home, mounts, ...args) {
  const pi = [process.execPath, PI_CLI, ...home.rigArgs, "-p", ...args];
  return home.exec("bwrap", ["--dev-bind", "/", "/", ...mounts, ...pi]);
}

function scriptWork(home) {
  const script = cast(home.model, () => "From the child.");
  script.main(
    call("write", { path: "a.txt", content: "written" }),
    call("bash", { command: "cat a.txt" }),
    call("task", { task: "Answer.", async: false }),
    call("proc", { action: "run", command: "echo from the process", until: "exit" }),
    "Finished.",
  );
  return () => results(script.mainRequests().at(-1)).join("\n");
}

const WORK_DONE = /wrote.*\nwritten.*From the child.*from the process/s;

test.skipIf(lacksSandbox())(
  "with a read-only agent dir, work goes on and a save says why not (bubblewrap)",
  async () => {
    const home = await makeHome();
    // Pi itself must lock its settings and logins, so only what the rig writes is read-only.
    const paths = ["rig", "notes", "rig.json"].map((name) => join(home.agentDir, name));
    for (const folder of paths.slice(0, 2)) mkdirSync(folder);
    home.write(paths[2], {});
    const mounts = paths.flatMap((path) => ["--ro-bind", path, path]);
    const outcome = scriptWork(home);
    const { code, stdout } = await printIn(home, mounts, "Go");
    expect({ code, stdout }).toEqual({ code: 0, stdout: "Finished.\n" });
    expect(outcome()).toMatch(WORK_DONE);
    scriptWork(home);
    expect((await printIn(home, mounts, "Go", "/rewind 1 files --yes")).stderr).toMatch(
      /No snapshot was taken: .*rig\/snapshots/,
    );
    for (const command of ["/perm default smart", "/stash save words", "/notes words"]) {
      expect(await printIn(home, mounts, command)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/read-only|The file is unchanged/),
      });
    }
    expect((await printIn(home, mounts, "/rig doctor")).stdout).toMatch(/ERROR +state +.*read-only/);
  },
);

test.skipIf(lacksSandbox())("on a full disk, work goes on and nothing is reported as saved (bubblewrap)", async () => {
  const home = await makeHome();
  const filler = home.write(join(home.root, "filler"), "x".repeat(4096));
  const full = [join(home.agentDir, "rig"), join(home.env.TMPDIR, `pi-rig-${process.getuid()}`)];
  for (const folder of full) mkdirSync(folder, { mode: 0o700 });
  const fill = `for folder in ${full.join(" ")}; do cp ${filler} $folder; done; exec "$@"`;
  const mounts = [
    ...full.flatMap((path) => ["--perms", "0700", "--size", "4096", "--tmpfs", path]),
    "sh",
    "-c",
    fill,
    "sh",
  ];
  const outcome = scriptWork(home);
  expect(await printIn(home, mounts, "Go")).toMatchObject({ code: 0, stdout: "Finished.\n" });
  expect(outcome()).toMatch(WORK_DONE);
  expect(await printIn(home, mounts, "/stash save words")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no space left"),
  });
  expect((await printIn(home, mounts, "/rig doctor")).stdout).toMatch(
    /ERROR +state +.*no space.*ERROR +temp +.*no space/s,
  );
});

test("damaged state files loosen nothing, stop nothing, and are set aside whole", async () => {
  const home = await makeHome({ files: { ".pi/rig.json": '{ "guard": { "mode": "yolo" } }' } });
  const damage = '{ "version": 1, "data": [{ "text": "half a dra';
  for (const name of ["consent", "grants", "stashes", "accounts", "workflow", "global-files"])
    home.write(join(home.agentDir, "rig", `${name}.json`), damage);
  const pi = await RpcPi.start(home);
  expect(pi.notices.join()).toContain("/rig trust");
  expect((await pi.tool("write", { path: "a.txt", content: "a" })).isError).toBe(false);
  expect((await pi.tool("write", { path: join(home.home, "b.txt"), content: "b" })).isError).toBe(true);
  await pi.command("/stash save a new draft");
  expect(await pi.command("/stash pop")).toContain("a new draft");
  const folder = join(home.agentDir, "rig");
  const aside = readdirSync(folder).filter((name) => name.startsWith("stashes.json.damaged-"));
  expect(aside.map((name) => readFileSync(join(folder, name), "utf8"))).toEqual([damage]);
  expect(pi.events.filter(({ type }) => type === "extension_error")).toEqual([]);
});

test("two Pi processes on one profile and project lose none of each other's changes", async () => {
  const { home, pi: first } = await startPi();
  const second = await RpcPi.start(home);
  const stashMany = async (pi, name) => {
    for (let count = 0; count < 10; count++) await pi.command(`/stash save ${name}${count}`);
  };
  await Promise.all([stashMany(first, "a"), stashMany(second, "b")]);
  expect(JSON.parse(home.read(join(home.agentDir, "rig/stashes.json"))).data).toHaveLength(20);

  home.model.fallback = (request) => (stepOf(request) ? "Done." : call("write", { path: request.last, content: "x" }));
  await Promise.all([first.prompt("first.txt"), second.prompt("second.txt")]);
  await Promise.all([first.command("/perm default smart"), second.command("/rig off sqlite")]);
  expect(JSON.parse(home.read(join(home.agentDir, "rig.json")))).toMatchObject({
    guard: { mode: "smart" },
    sqlite: { enabled: false },
  });
  await second.command("/rewind 1 files --yes");
  expect(readdirSync(home.project)).not.toContain("second.txt");
});

test("a file written while another Pi ends its turn is not taken for that Pi's", async () => {
  const { home, pi: first } = await startPi();
  const second = await RpcPi.start(home);
  const write = (path) => call("write", { path, content: "x" });
  const meanwhile = async () => {
    await second.prompt("Write");
    return "Done.";
  };
  home.model.script(write("first.txt"), meanwhile, write("second.txt"), "Done.");
  await first.prompt("Write");
  await second.command("/rewind 1 files --yes");
  expect(readdirSync(home.project)).toEqual(["first.txt"]);
});

test.skipIf(lacksSandbox())("paths with spaces and non-Latin letters work throughout (bubblewrap)", async () => {
  const home = await makeHome({ prefix: "rig Ünï 项目 'q' ", files: { "моя папка/a.txt": "before" } });
  await home.exec("sh", ["-c", "git init && git add . && git commit -m Start"]);
  const script = cast(home.model, (request) =>
    stepOf(request) ? "Written." : call("bash", { command: "echo child > 'моя папка/子.txt'" }),
  );
  const pi = await RpcPi.start(home);
  script.main(
    call("bash", { command: "echo after > 'моя папка/a.txt'" }),
    call("task", { task: "Write.", name: "w", workspace: "isolated", async: false }),
    rare("hub", { action: "merge", id: "w" }),
    call("proc", { action: "run", command: "cat моя*/*", until: "exit" }),
    rare("sqlite", { database: "моя папка/база.db", create: true, sql: "create table t(a); select 6 * 7 as n" }),
    rare("git", { args: "status" }),
    rare("preview_export", { markdown: "# Заголовок", format: "html", outputPath: "моя папка/页.html" }),
  );
  pi.onDialog = ({ options }) => options[0];
  await pi.prompt("Go");
  expect(results(script.mainRequests().at(-1)).slice(2).join("\n")).toMatch(
    /Merged 1 file.*after\n.*child.*42.*моя папка\/a\.txt.*页\.html/s,
  );
  await pi.command("/rewind 1 files --yes");
  expect(readdirSync(home.path("моя папка"))).toEqual(["a.txt"]);
  expect(home.read("моя папка/a.txt")).toBe("before");
  const report = JSON.parse((await home.cli(["doctor", "--json"])).stdout);
  expect(report.results.filter(({ status }) => !["PASS", "SKIP"].includes(status))).toEqual([]);
});
