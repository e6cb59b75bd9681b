// Merges and dependencies in real Pi.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmdirSync, watch } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stepOf } from "../../test/harness/children.ts";
import { call, RpcPi, until } from "../../test/harness/index.ts";
import { lacksSandbox } from "../../test/harness/sandbox.ts";
import { startTeam } from "../../test/harness/team.ts";
import { contentsOf } from "./workspace/fixtures/project.ts";

const ISOLATED = { name: "w", task: "Go.", workspace: "isolated", async: false };
const folderOf = (team) => /<cwd>\n(.*)\n/.exec(team.requestsOf("w")[0].system)[1];

/** The child runs `script` and answers with its output. */
async function start(script, options = {}) {
  const files = { "a.txt": "a\n", "package.json": "{}", ".gitignore": "data/\nnode_modules/\n", ...options.files };
  const child = (request) => (stepOf(request) === 0 ? call("bash", { command: "sh ./job.sh" }) : request.last);
  const team = await startTeam(child, { ...options, files: { ...files, "job.sh": script } });
  const sh = async (line) => {
    const { code, stdout, stderr } = await team.home.exec("sh", ["-ec", line]);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  await sh("git init; git add .; git commit -m One");
  return { team, home: team.home, sh };
}

const EVERYTHING = `
  git stash -q; git stash pop -q; git branch -qD feature
  echo 'module.exports = "new"' > lib/index.js; node -p 'require("dep") + " " + require("lib")'
  echo broken > node_modules/dep/index.js
  ln -s "$(cat project)/data" data
  git init -q app; echo m > app/m`;

async function doesEverything(options) {
  const files = { "lib/index.js": "", "data/d": "precious", "node_modules/dep/index.js": 'module.exports = "dep"' };
  const { team, home, sh } = await start(EVERYTHING, { ...options, files });
  team.pi.onDialog = () => "Yes";
  await sh("ln -s ../lib node_modules/lib; pwd > project; git add .; git commit -m Two");
  await sh("git branch feature; echo mine > a.txt; git stash");
  const before = contentsOf(home.project);
  expect((await team.call("task", ISOLATED)).text).toContain("dep new");
  expect((await team.hub({ action: "merge", id: "w" })).text).toMatch(
    /^Merged 2 files.*Not merged.*data \(a link to itself\).*kept in \S+: app\/\.git/s,
  );
  const merged = { "app/m": "644 m\n", "lib/index.js": '644 module.exports = "new"\n' };
  expect(contentsOf(home.project)).toEqual({ ...before, ...merged });
  expect(await sh("git show stash:a.txt; git branch --list feature")).toBe("mine\n  feature\n");
}

test.skipIf(lacksSandbox())("a child tests, stashes, links and nests at no cost to the user (bubblewrap)", () =>
  doesEverything({}),
);

test("the same without a guard or a sandbox", () => doesEverything({ settings: { guard: { enabled: false } } }));

test.skipIf(lacksSandbox())("a sandboxed child cannot write the user's repository (bubblewrap)", async () => {
  const { team, sh } = await start('git --git-dir "$(cat place)" branch -D feature; echo tried');
  // Temp is writable in the sandbox.
  await sh(`git branch feature; git clone -q --bare . "$TMPDIR/main.git"; rm -rf .git .gitignore *
    git --git-dir "$TMPDIR/main.git" worktree add -q "$PWD" main; echo "$TMPDIR/main.git" > place`);
  await team.crashAndResume();
  expect((await team.call("task", ISOLATED)).text).toMatch(/Read-only file system.*tried/s);
  expect(await sh("git branch --list feature")).toBe("  feature\n");
});

test("the set-up command runs in the child's folder, and its failure fails the job", async () => {
  const settings = { agents: { setup: "sh ./setup.sh" } };
  const files = { "setup.sh": "mkdir node_modules; pwd > node_modules/made" };
  const { team, home } = await start("cat node_modules/made", { settings, files });
  expect((await team.call("task", ISOLATED)).text).toContain(`\n${folderOf(team)}`);
  expect([existsSync(home.path("node_modules")), existsSync(folderOf(team))]).toEqual([false, false]);
  await until(() => readdirSync(join(folderOf(team), "../.trash")).length === 0, "the folder to be deleted");

  home.write("setup.sh", "echo no compiler; exit 3");
  const { text } = await team.call("task", { ...ISOLATED, name: "late" });
  expect(text).toMatch(/failed.*agents\.setup.*exit code 3.*no compiler/s);
  expect(team.requestsOf("late")).toEqual([]);
});

test("where Pi was started in the project's environment, a child runs the programs of its own copy", async () => {
  const files = { ".gitignore": ".venv/\n", ".venv/pyvenv.cfg": "", ".venv/bin/pip": "" };
  const { team, home, sh } = await start('command -v pip; echo "$VIRTUAL_ENV"', { files });
  await sh("chmod +x .venv/bin/pip");
  Object.assign(home.env, { VIRTUAL_ENV: home.path(".venv"), PATH: `${home.path(".venv/bin")}:${home.env.PATH}` });
  await team.crashAndResume();
  const { text } = await team.call("task", ISOLATED);
  expect(text).toContain(`${folderOf(team)}/.venv/bin/pip\n${folderOf(team)}/.venv`);
});

test("a project's set-up command waits for consent, and a rule can deny the user's", async () => {
  const files = { ".pi/rig.json": JSON.stringify({ agents: { setup: "touch made" } }) };
  const { team, home } = await start("ls made || echo absent", { files });
  expect((await team.call("task", ISOLATED)).text).toContain("absent");

  home.write(join(home.agentDir, "rig.json"), {
    agents: { setup: "touch made" },
    guard: { deny: ["command:touch *"] },
  });
  await team.crashAndResume();
  expect((await team.call("task", { ...ISOLATED, name: "late" })).text).toMatch(/agents\.setup.*denies/s);
});

test("/agents merge takes the path of a call", async () => {
  const { team, home } = await start("echo b > b.txt");
  await team.call("task", ISOLATED);
  await team.pi.command("/perm plan");
  expect(await team.pi.command("/agents merge w")).toMatch(/plan mode.*stays on its branch/s);
  expect(existsSync(home.path("b.txt"))).toBe(false);
  await team.pi.command("/perm build");
  expect(await team.pi.command("/agents merge w")).toContain("Merged 1 file");
});

test.each(["the model", "the user"])("/rewind undoes a merge by %s", async (who) => {
  const { team, home } = await start("echo b > b.txt; echo more >> a.txt");
  await team.call("task", ISOLATED);
  const before = contentsOf(home.project);
  const byModel = async () => (await team.hub({ action: "merge", id: "w" })).text;
  expect(await (who === "the user" ? team.pi.command("/agents merge w") : byModel())).toContain("Merged 2 files");
  await team.pi.command("/rewind 1 files --yes");
  expect(contentsOf(home.project)).toEqual(before);
});

test("a merge that is killed half way is finished by the next, which keeps a later edit", async () => {
  const count = 1500;
  const { team, home, sh } = await start(`for n in $(seq ${count}); do echo new > many/$n; done`);
  await sh(`mkdir many; for n in $(seq ${count}); do echo old > many/$n; done; git add .; git commit -m Many`);
  await team.call("task", ISOLATED);
  const texts = () => new Set(Object.values(contentsOf(home.path("many"))));
  const watcher = watch(home.path("many"), () => team.pi.child.kill("SIGKILL"));
  await expect(team.pi.command("/agents merge w").finally(() => watcher.close())).rejects.toThrow("Pi exited");
  expect(texts()).toEqual(new Set(["644 new\n", "644 old\n"]));

  home.write("many/999", "mine\n");
  team.pi = await RpcPi.start(home, "--continue");
  expect(await team.pi.command("/agents merge w")).toMatch(/cut off.*Merged 1,499 files.*compare.*: many\/999/s);
  expect(texts()).toEqual(new Set(["644 new\n", "644 mine\n"]));
  expect(readdirSync(home.project).filter((name) => name.startsWith(".pi-rig"))).toEqual([]);
  expect(await team.pi.command("/agents merge w")).toContain("no changes left");
});

function canMount() {
  const folder = mkdtempSync(join(tmpdir(), "rig-mount-"));
  const { status } = spawnSync("sh", ["-c", 'mount -t tmpfs tmpfs "$0" && umount "$0"', folder]);
  rmdirSync(folder);
  return status === 0;
}

test("a merge onto a full disk changes nothing, and works once there is room", async () => {
  const { team, home, sh } = await start("echo more >> a.txt; yes | head -c 8000000 > large");
  // Only root can mount a small disk. A limit on Pi's file size fails the same writes.
  const isMounted = canMount();
  if (isMounted) {
    await sh(`cp -a . ../copy; mount -t tmpfs -o size=4m tmpfs "$PWD"; cp -a ../copy/. "$PWD"`);
    home.onDispose(() => spawnSync("sh", ["-c", 'umount --lazy "$0"', home.project]));
    await team.crashAndResume();
  }
  await team.call("task", ISOLATED);
  const limit = (size) => sh(`prlimit --pid ${team.pi.child.pid} --fsize=${size}:`);
  if (!isMounted) await limit(4_000_000);
  const before = contentsOf(home.project);
  expect(await team.pi.command("/agents merge w")).toMatch(/nothing was changed.*kept on the branch/s);
  expect(contentsOf(home.project)).toEqual(before);

  await (isMounted ? sh('mount -o remount,size=32m "$PWD"') : limit("unlimited"));
  expect(await team.pi.command("/agents merge w")).toContain("Merged 2 files");
  expect([home.read("a.txt"), home.read("large").length]).toEqual(["a\nmore\n", 8_000_000]);
});
