// In the default mode, what the agent does can be undone, or the user was asked or told.
import { closeSync, existsSync, openSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { cast, stepOf } from "../../../test/harness/children.ts";
import { call, makeHome, RpcPi, serve, until } from "../../../test/harness/index.ts";
import { lacksSandbox } from "../../../test/harness/sandbox.ts";
import { describeTree, LARGE } from "../../../test/harness/snapshots.ts";

const FILES = {
  ".gitignore": "data/\n*.log\n",
  "a.txt": "a",
  "kept.log": "log",
  "data/a.csv": "1",
  "data/large": LARGE,
};
const HISTORY = `git init && git add . && git add -f kept.log && git commit -m Start
  git checkout -b feature && git commit --allow-empty -m Feature && git checkout main && echo s > a.txt && git stash`;
const GIT_STATE = "git fsck --no-dangling 2>&1; git for-each-ref; git stash list -p; git status -sb";
const SMALL = { maxFileMegabytes: 0.01, largeCopyMegabytes: 0, maxFiles: 20 };

async function start({ files = {}, args = [], rewind = {} } = {}) {
  const home = await makeHome({ files: { ...FILES, ...files }, settings: { rewind: { ...SMALL, ...rewind } } });
  const sh = async (line) => (await home.exec("sh", ["-c", line])).stdout;
  await sh(HISTORY);
  const state = async () => [describeTree(home.project), await sh(GIT_STATE)];
  const pi = await RpcPi.start(home, ...args);
  return { home, pi, sh, state, bash: (command) => pi.tool("bash", { command }) };
}

const crowd = () => Object.fromEntries(Array.from({ length: 21 }, (_, at) => [`crowd/${at}`, "x"]));

describe.skipIf(lacksSandbox())("in build (bubblewrap)", () => {
  test("what needs no question comes back, in the files and in git", async () => {
    const { pi, state, bash } = await start();
    const before = await state();
    const reports = {
      "rm -rf data": "Restored 2 files.",
      "rm -rf *": "Restored 4 files.",
      "find . -type f -size -2k -delete": "Restored in git: objects",
      "git branch -D feature": "Restored in git: branch feature.",
      "git checkout -B feature main": "Restored in git: branch feature, HEAD at branch main.",
      "mv data datasets": "Restored 2 files. Deleted 2 files.",
      "echo more >> kept.log": "Restored 1 file.",
      "cat data/large >> a.txt": "Restored 1 file.",
      "echo less > data/large": "Restored 1 file.",
      "mkdir new; echo less > new/large; cp -r new/. data": "Restored 1 file. Deleted 1 file.",
    };
    for (const [command, report] of Object.entries(reports)) {
      await bash(command);
      expect(await state(), command).not.toEqual(before);
      expect(await pi.command("/rewind 1 files --yes"), command).toContain(report);
      expect(await state(), command).toEqual(before);
    }
    expect(pi.dialogs.filter(({ title }) => !title.includes("failed in the sandbox"))).toEqual([]);
  });

  test("destroying what has no copy asks and names it, and a script's loss is told at once", async () => {
    const { home, pi, bash } = await start({ files: { ...crowd(), ".gitignore": "data/\ncrowd/\n" } });
    pi.onDialog = () => "No";
    expect((await bash("rm -rf crowd")).text).toContain("The user declined");
    expect(pi.dialogs.map(({ title }) => title)).toEqual([expect.stringMatching(/would destroy 21 files \(crowd\)/)]);
    expect(readdirSync(home.path("crowd"))).toHaveLength(21);

    const script = `node -e 'fs.rmSync("crowd/1"); fs.writeFileSync("data/large", "")'`;
    expect((await bash(script)).text).toMatch(/cannot bring back 22 files, 19\.5KB \(data\/large, crowd\)/);
    expect(pi.notices).toEqual([
      expect.stringContaining("cannot bring back"),
      expect.stringContaining("Cannot be undone"),
    ]);
    expect(await pi.command("/rewind 1 files --yes")).toContain("data/large was changed in place");
  });

  test("the copy of a credential is hidden from commands and from tools", async () => {
    const { home, pi, bash } = await start({ files: { ".env": "TOKEN=hunter2" } });
    await bash("touch b");
    const stores = join(home.agentDir, "rig", "snapshots");
    const [store] = readdirSync(stores);
    expect(
      (await bash(`node -p 'fs.readdirSync(process.env.HOME + "/.pi/agent/rig/snap" + "shots")'`)).text,
    ).not.toContain(store);
    expect((await pi.tool("read", { path: join(stores, store, "latest.json") })).isError).toBe(true);
    home.write(".env", "TOKEN=other");
    pi.onDialog = () => "Cancel";
    await pi.command("/rewind 3");
    expect(pi.dialogs.at(-1).title).toContain("change .env");
    expect(pi.dialogs.at(-1).title).not.toContain("TOKEN");
  });
});

const YOLO = { args: ["--perm", "yolo"] };

test("the agent's commits go back by a choice of their own", async () => {
  const { pi, sh, state, bash } = await start(YOLO);
  const before = await state();
  await bash("echo b > a.txt && git commit -am Work");
  expect(await pi.command("/rewind 1 files --yes")).toContain('Still in git: 1 commit on branch main; add "commits"');
  expect(await sh("git log -1 --format=%s; cat a.txt")).toBe("Work\na");
  pi.onDialog = () => "take back the agent's commits";
  expect(await pi.command("/rewind 1 files")).toContain("Took back in git: 1 commit on branch main");
  expect(await state()).toEqual(before);
});

test("a turn ends with one line for what cannot be undone, if there was any", async () => {
  const { home, pi, sh, bash } = await start({ args: ["--perm", "yolo+", "--net", "allow-all"] });
  const url = await serve((_request, response) => response.end("ok"));
  await sh("git init --bare ../remote && git remote add origin ../remote");
  await bash("echo b > a.txt");
  expect(pi.notices).toEqual([]);
  home.model.script(
    call("bash", { command: "git commit -am Work && git push origin main" }),
    call("use_tool", { tool: "http", args: { url, method: "POST", body: "x" } }),
    call("write", { path: join(home.home, "outside.txt"), content: "" }),
    "Done.",
  );
  await pi.prompt("Ship it");
  const line = /^Cannot be undone: `git push origin main`; POST to 127\.0\.0\.1:\d+; a write to \S+outside\.txt\.$/;
  expect(pi.notices).toEqual([expect.stringMatching(line)]);
  expect(await pi.command("/rewind 2 files commits --yes")).toContain("its new commits are on a remote");
  expect(await sh("git log -1 --format=%s")).toBe("Work\n");
});

test("undo goes back through several rewinds, and redo forward again", async () => {
  const { home, pi, bash } = await start(YOLO);
  for (const text of ["1", "2", "3"]) await bash(`printf ${text} > a.txt`);
  const seen = [];
  for (const words of ["1", "1", "1", "undo", "undo", "redo", "undo", "undo"]) {
    await pi.command(`/rewind ${words} --yes`);
    seen.push(home.read("a.txt"));
  }
  expect(seen).toEqual(["2", "1", "a", "1", "2", "1", "2", "3"]);
  expect(await pi.command("/rewind undo")).toContain("no rewind to undo");
});

test("a background child's edit is the agent's, and the user's edit beside it is kept", async () => {
  const { home, pi } = await start(YOLO);
  const mayWrite = Promise.withResolvers();
  const script = cast(home.model, async (request) => {
    await mayWrite.promise;
    return stepOf(request) === 0 ? call("bash", { command: "printf child > a.txt" }) : "Written.";
  });
  script.main(call("task", { task: "Write." }), "Started.", "Noted.");
  await pi.prompt("Delegate");
  home.write("mine.txt", "mine");
  const from = pi.events.length;
  mayWrite.resolve();
  await pi.waitFor("agent_settled", from);
  expect(home.read("a.txt")).toBe("child");
  expect(await pi.command("/rewind 1 files --yes")).toContain("Restored 1 file. Kept 1 file that you changed.");
  expect([home.read("a.txt"), home.read("mine.txt")]).toEqual(["a", "mine"]);
});

test("what a second Pi does during this one's turn is marked and kept", async () => {
  const { home, pi } = await start(YOLO);
  const second = await RpcPi.start(home, ...YOLO.args);
  home.model.script(call("write", { path: "a.txt", content: "first" }), async () => {
    await second.tool("write", { path: "by-tool.txt", content: "" });
    await second.tool("bash", { command: `node -e 'fs.writeFileSync("by-script.txt", "")'` });
    return "Done.";
  });
  await pi.prompt("Edit");
  pi.onDialog = () => "Files only, keeping";
  expect(await pi.command("/rewind 1")).toContain("Restored 1 file. Kept 2 files that another Pi changed.");
  expect(pi.dialogs[0].title).toContain("delete by-script.txt  (another Pi changed it)");
  expect(["by-tool.txt", "by-script.txt"].map((name) => existsSync(home.path(name)))).toEqual([true, true]);
});

test("after a kill, the turn's edits are still the agent's, and later ones the user's", async () => {
  const { home, pi } = await start(YOLO);
  home.model.script(call("bash", { command: "printf agent > a.txt" }), () => new Promise(() => {}));
  await pi.send({ type: "prompt", message: "Edit" });
  await until(() => home.model.requests.length === 2, "the second request");
  await pi.kill("SIGKILL");
  const resumed = await RpcPi.start(home, "--continue");
  home.write("mine.txt", "mine");
  expect(await resumed.command("/rewind 1 files --yes")).toContain("Restored 1 file. Kept 1 file that you changed.");
  expect([home.read("a.txt"), home.read("mine.txt")]).toEqual(["a", "mine"]);
});

test("what a running program writes to is kept, with all that belongs to it", async () => {
  const { home, pi } = await start({ ...YOLO, files: { "data/server/log": "", "data/server/state": "1" } });
  const database = new DatabaseSync(home.path("app.db"));
  const log = openSync(home.path("data/server/log"), "a");
  onTestFinished(() => closeSync(log));
  database.exec("pragma journal_mode = wal; create table t (n)");
  home.model.script(call("bash", { command: "printf b | tee a.txt data/a.csv" }), () => {
    database.exec("insert into t values (1); pragma wal_checkpoint; insert into t values (2)");
    home.write("data/server/state", "2");
    return "Done.";
  });
  await pi.prompt("Edit");
  expect(await pi.command("/rewind 1 files --yes")).toMatch(
    /^Restored 2 files. Kept .* running program writes to: app.db, .*app.db-wal, data.server.state/,
  );
  database.exec("insert into t values (3)");
  database.close();
  expect([home.read("data/server/state"), home.read("data/a.csv")]).toEqual(["2", "1"]);
  const reopened = new DatabaseSync(home.path("app.db"));
  onTestFinished(() => reopened.close());
  expect(reopened.prepare("select n from t").all()).toHaveLength(3);
});

test("a file that the agent only moved is never deleted under its new name alone", async () => {
  const files = { ...crowd(), ".gitignore": "crowd/\n", "../outside.txt": "from outside" };
  const { home, pi, bash } = await start({ args: ["--perm", "yolo+"], files });
  await bash("mv crowd/0 kept; mv ../outside.txt inside.txt; mv a.txt renamed.txt; touch -d 2020-01-01 made.txt");
  home.write("notes.txt", "mine");
  await bash("mv notes.txt todo.txt");
  expect(await pi.command("/rewind 2 files --yes")).toContain(
    "Restored 1 file. Deleted 2 files. Kept 1 file that you changed. Kept 2 files that the agent only moved there: inside.txt, kept.",
  );
  expect(["kept", "inside.txt", "todo.txt", "a.txt"].map((name) => home.read(name))).toEqual([
    "x",
    "from outside",
    "mine",
    "a",
  ]);
});

test("a stash that the agent dropped comes back although the user has stashed since", async () => {
  const { pi, sh, bash } = await start(YOLO);
  await bash("git stash drop");
  await sh("echo later > a.txt; git stash");
  await pi.command("/rewind 1 files --yes");
  expect(await sh("git show stash@{0}:a.txt stash@{1}:a.txt")).toBe("later\ns\n");
});

test("a large log that keeps growing is told of once", async () => {
  const { pi, bash } = await start(YOLO);
  const append = () => bash(`node -e 'fs.appendFileSync("data/large", "line")'`);
  expect((await append()).text).toContain("cannot bring back");
  const told = pi.notices.length;
  expect([(await append()).text.includes("cannot bring back"), pi.notices.length]).toEqual([false, told]);
});
