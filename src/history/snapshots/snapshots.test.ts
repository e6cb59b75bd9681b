import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LARGE, SMALL_LIMITS, SnapshotProject } from "../../../test/harness/snapshots.ts";
import { looseObjects } from "./damage.ts";
import { prune } from "./prune.ts";
import { readSnapshot } from "./record.ts";
import { SnapshotStore } from "./store.ts";

const COMMIT = "git init -qb main && git add . && git commit -qm start";
const KEEP = { keepDays: 14, maxStoreMegabytes: 100 };

function project(files = {}, script = "", limits = SMALL_LIMITS) {
  const made = new SnapshotProject(files, limits);
  onTestFinished(() => made.remove());
  made.sh(script);
  return made;
}

test.each([
  "rm -rf data",
  "rm -rf ./* .gitignore",
  "mv data datasets",
  "echo edited > tracked.log",
  "cat data/large data/large > small",
  "mv small data/large",
  ": > .gitignore",
  "rm -rf data; ln -s /nowhere data",
  "rmdir empty; chmod 600 small data/large",
])("ignored, large and tracked but ignored files come back after `%s`", async (line) => {
  const files = { ".gitignore": "data/\n*.log\n", "data/a": "a", "data/large": LARGE, small: "s", "tracked.log": "t" };
  const one = project(files, `${COMMIT} && git add -f tracked.log && git commit -qm log && mkdir empty`);
  const before = one.tree();
  const start = await one.snapshot();
  one.sh(line);
  const after = one.tree();
  expect([(await one.goTo(start)).left.size, one.tree()]).toEqual([0, before]);
  expect(fs.existsSync(join(one.root, "empty"))).toBe(true);
  await one.goTo(one.undo);
  expect(one.tree()).toEqual(after);
});

test("a generated folder is left out, except for what git tracks in it", async () => {
  const files = { ".gitignore": "dist/\nbuild/\n", "package.json": "{}", "dist/a": "", "node_modules/x/b": "" };
  const others = { "dist/kept": "1", "results/build/c": "1" };
  const one = project({ ...files, ...others }, "git init -q && git add -f dist/kept");
  const start = await one.snapshot();
  one.sh("rm -r dist node_modules results; mkdir node_modules; touch node_modules/new");
  await one.goTo(start);
  expect(Object.keys(one.tree())).toEqual([
    ".gitignore",
    "dist/kept",
    "node_modules/new",
    "package.json",
    "results/build/c",
  ]);
});

test("a build or an environment among the user's files does not take them out of sight", async () => {
  const names = ["CMakeLists.txt", "CMakeCache.txt", "new.c"].map((name) => `native/${name}`);
  const own = [...names, "tool/pyvenv.cfg", "tool/script.py"];
  const generated = ["native/CMakeFiles/a.o", "tool/lib/site-packages/a.py", "env/pyvenv.cfg", "env/bin/python"];
  const one = project(Object.fromEntries([...own, ...generated].map((path) => [path, ""])), "git init -q");
  const start = await one.snapshot();
  one.sh("rm -r native tool env");
  await one.goTo(start);
  expect(Object.keys(one.tree()).sort()).toEqual(own.sort());
});

test("a large file that was changed in place comes back if it fitted among the copies, and is named if not", async () => {
  const one = project({ copied: LARGE, linked: `${LARGE}!` }, "", { ...SMALL_LIMITS, largeCopyMegabytes: 0.03 });
  const start = await one.snapshot();
  one.sh("echo more | tee copied linked");
  const { left } = await one.goTo(start);
  expect([...left]).toEqual([["linked", expect.stringContaining("changed in place")]]);
  expect(one.tree()).toEqual({ copied: `644 ${LARGE}`, linked: "644 more\n" });
  one.sh("echo again > copied");
  await one.goTo(start);
  expect(one.tree().copied).toBe(`644 ${LARGE}`);
});

test("a snapshot writes to no repository, and covers a nested one's files", async () => {
  const one = project({ a: "1", "inner/b": "1" }, "git init; git add a; git init inner");
  const fingerprint = () => one.sh("find .git inner/.git -type f -exec cksum {} + | sort");
  const before = fingerprint();
  const start = await one.snapshot();
  for (const name of ["a", "inner/b", "inner/c"]) one.write(name, "2");
  await one.goTo(start);
  expect([one.tree(), fingerprint()]).toEqual([{ a: "644 1", "inner/b": "644 1" }, before]);
});

test.each([
  ["loose", ""],
  ["packed", "&& git gc -q"],
])("a first snapshot from %s objects outlasts git gc and the loss of .git", async (_name, packing) => {
  const files = { ".gitattributes": "*.txt text\n", a: "1", "crlf.txt": "x\r\n" };
  const one = project(files, `touch -d 2020-01-01 .gitattributes a crlf.txt && ${COMMIT} ${packing}`);
  const before = one.tree();
  const start = await one.snapshot();
  one.sh("git rm -qr . && git commit -q --amend --allow-empty -m gone && git reflog expire --expire=now --all");
  one.sh("git gc -q --prune=now && rm -rf .git");
  one.restart();
  await one.goTo(start);
  expect([one.tree(), one.sh("git fsck && git log --format=%s")]).toEqual([before, "start\n"]);
});

test.each(["index", "HEAD", "config", "latest.json"])("an empty %s in the store is mended", async (name) => {
  const one = project({ a: "1" });
  const start = await one.snapshot();
  fs.writeFileSync((await one.store()).path(name), "");
  one.write("a", "2");
  await one.goTo(start);
  expect(one.tree()).toEqual({ a: "644 1" });
});

test("with an empty object in the store, its file is named and stays, and the others go back", async () => {
  const one = project({ a: "lost", b: "1" });
  const start = await one.snapshot();
  const id = one.sh("git hash-object a").trim();
  const { file } = looseObjects(await one.store()).find((object) => object.id === id);
  fs.rmSync(file);
  fs.writeFileSync(file, "");
  one.sh("printf 2 > a; printf 2 > b");
  const { left } = await one.goTo(start);
  expect([[...left.keys()], one.tree()]).toEqual([["a"], { a: "644 2", b: "644 1" }]);
});

test("a folder with too many files is left out and named, and exposing it does not stop a rewind", async () => {
  const many = Object.fromEntries(Array.from({ length: 101 }, (_, at) => [`many/f${at}`, ""]));
  const one = project({ ...many, ".gitignore": "many/\n" }, COMMIT);
  const before = one.tree();
  const start = await one.snapshot();
  expect(readSnapshot(await one.store(), start).uncovered).toMatchObject([{ path: "many", why: "too many" }]);
  one.write(".gitignore", "");
  await one.goTo(start);
  expect(one.tree()).toEqual(before);
});

test("a version 1 snapshot had no ignored files, so going back to it deletes none", async () => {
  const one = project({ ".gitignore": "data/\n", a: "1" }, COMMIT);
  const store = await one.store();
  const { tree } = readSnapshot(store, await one.snapshot());
  fs.writeFileSync(
    store.path("records", "old.json"),
    JSON.stringify({ version: 1, tree, modes: [], skipped: ["big"] }),
  );
  for (const path of [".gitignore", "a", "new", "data/a", "big"]) one.write(path, "2");
  await one.goTo("old");
  expect(one.tree()).toEqual({ ".gitignore": "644 data/\n", a: "644 1", "data/a": "644 2", big: "644 2" });
});

test("too many files are declined", async () => {
  const one = project(Object.fromEntries(Array.from({ length: 101 }, (_, at) => [`f${at}`, ""])));
  await expect(one.snapshot()).rejects.toThrow("raise rewind.maxFiles");
});

test("a snapshot that was stopped leaves the next one whole", async () => {
  const one = project({ a: "1" }, COMMIT);
  const snapshotter = await one.snapshotter();
  const stop = new AbortController();
  const onProgress = (text) => text.startsWith("copying") && stop.abort();
  await expect(
    snapshotter.store.exclusively(() => snapshotter.take({ signal: stop.signal, onProgress })),
  ).rejects.toThrow();
  const start = await one.snapshot();
  one.sh("rm a");
  await one.goTo(start);
  expect(one.tree()).toEqual({ a: "644 1" });
});

test("pruning drops old snapshots with their content, and keeps the rest", async () => {
  const one = project({ a: "old" });
  const old = await one.snapshot();
  one.write("a", "kept");
  const kept = await one.snapshot();
  one.write("a", "latest");
  await one.snapshot();
  const store = await one.store();
  const before = [...looseObjects(store)].length;
  fs.utimesSync(store.path("records", `${old}.json`), 1, 1);
  await prune(store, KEEP);
  expect([...looseObjects(store)].length).toBe(before - 2);
  await expect(one.goTo(old)).rejects.toThrow("pruned");
  await one.goTo(kept);
  expect(one.tree()).toEqual({ a: "644 kept" });
});

test.each([9000, 30_000])("a file of %i bytes that changes each turn stays within the store's cap", async (bytes) => {
  const one = project();
  const cap = 20 * bytes;
  const states = [];
  for (let turn = 0; turn < 45; turn++) {
    one.sh(`head -c ${bytes} /dev/urandom > new; mv new a`);
    states.push([await one.snapshot(), one.tree()]);
    await prune(await one.store(), { ...KEEP, maxStoreMegabytes: cap / 2 ** 20 });
  }
  const { folder } = await one.store();
  const sizes = one.sh(`find '${folder}' -type f -printf '%s\\n'`).trim().split("\n");
  expect(sizes.reduce((sum, size) => sum + Number(size), 0)).toBeLessThan(1.25 * cap);
  const [id, tree] = states.at(-10);
  await one.goTo(id);
  expect(one.tree()).toEqual(tree);
});

test("a working folder that its repository ignores is covered on its own", async () => {
  const { root, stores } = project({ ".gitignore": "scratch/\n", "scratch/a": "a" }, "git init -q");
  expect((await SnapshotStore.open(join(root, "scratch"), stores)).root).toBe(join(root, "scratch"));
  expect((await SnapshotStore.open(root, stores)).root).toBe(root);
});

test("a repository that ignores all but some files is still the root", async () => {
  const one = project({ ".gitignore": "*\n!a\n", a: "a", b: "b" }, "git init -q");
  expect((await one.store()).root).toBe(one.root);
});
