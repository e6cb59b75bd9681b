import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../../kit/process/processes.ts";
import { prune } from "./prune.ts";
import { planRestore, restore } from "./restore.ts";
import { takeSnapshot } from "./snapshot.ts";
import { SnapshotStore } from "./store.ts";

const LIMITS = { maxFiles: 100, maxFileMegabytes: 0.01, maxTotalMegabytes: 1 };

async function project(files = {}, script = "") {
  const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "rig-")));
  onTestFinished(() => fs.rmSync(base, { recursive: true }));
  const root = join(base, "my pröject");
  const write = (path, text) => {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), text);
  };
  const sh = async (line) => (await run("sh", ["-c", line], { cwd: root, timeoutMs: 30_000 })).stdout;
  fs.mkdirSync(root);
  for (const [path, text] of Object.entries(files)) write(path, text);
  await sh(script);
  const store = await SnapshotStore.open(root, join(base, "agent", "rig", "snapshots"));
  const snapshot = () => store.exclusively(() => takeSnapshot(store, LIMITS));
  const goTo = async (id) => {
    const now = await snapshot();
    return store.exclusively(async () => restore(store, id, await planRestore(store, now, id)));
  };
  return { root, store, write, sh, snapshot, goTo, tree: () => describeTree(root) };
}

function describeTree(folder, prefix = "") {
  const entries = fs
    .readdirSync(folder)
    .filter((name) => name !== ".git")
    .flatMap((name) => {
      const [path, stats] = [join(folder, name), fs.lstatSync(join(folder, name))];
      if (stats.isDirectory()) return Object.entries(describeTree(path, `${prefix}${name}/`));
      const mode = (stats.mode & 0o777).toString(8);
      return [
        [prefix + name, stats.isSymbolicLink() ? `-> ${fs.readlinkSync(path)}` : `${mode} ${fs.readFileSync(path)}`],
      ];
    });
  return Object.fromEntries(entries);
}

const path = fc.constantFrom("a", "b c", "d", "d/a", "d/e/ü", "a/x", ":*", "-n\nl");
const operation = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(fc.constant("write"), path, fc.constantFrom("", "1", "2", "x\r\ny\n", "\0")) },
  fc.tuple(fc.constant("delete"), path),
  fc.tuple(fc.constant("rename"), path, path),
  fc.tuple(fc.constant("link"), path, fc.constantFrom("a", "d", "nowhere")),
  { weight: 2, arbitrary: fc.tuple(fc.constant("chmod"), path, fc.constantFrom(0o600, 0o644, 0o700, 0o755, 0o664)) },
);

function perform(root, [kind, name, other]) {
  const full = join(root, name);
  try {
    if (kind === "chmod") return fs.statSync(full).isFile() && fs.chmodSync(full, other);
    if (kind === "rename") return fs.renameSync(full, join(root, other));
    if (kind !== "write") fs.rmSync(full, { recursive: true, force: true });
    fs.mkdirSync(dirname(full), { recursive: true });
    if (kind === "write") fs.writeFileSync(full, other);
    if (kind === "link") fs.symlinkSync(other, full);
  } catch {
    // Such as writing below a file: the operation does not apply to this tree.
  }
}

test("after any changes, a rewind restores the tree exactly, and its undo brings it back", async () => {
  const { root, snapshot, goTo, tree } = await project({ ".gitattributes": "* text eol=lf\n" });
  const operations = fc.array(operation, { minLength: 3, maxLength: 10 });
  await fc.assert(
    fc.asyncProperty(operations, operations, async (first, second) => {
      for (const one of first) perform(root, one);
      const [earlier, earlierTree] = [await snapshot(), tree()];
      for (const one of second) perform(root, one);
      const [later, laterTree] = [await snapshot(), tree()];
      expect([await goTo(earlier), tree()]).toEqual([[], earlierTree]);
      expect([await goTo(later), tree()]).toEqual([[], laterTree]);
    }),
    { seed: 10, numRuns: 40, endOnFailure: true },
  );
});

test("ignored and large files are left alone, also when the rules or sizes change", async () => {
  const large = "x".repeat(20_000);
  const files = {
    ".gitignore": ".env\n*.log\n",
    ".env": "key",
    shrinks: large,
    grows: "small",
    out: "file",
    mine: "1",
  };
  const { write, sh, snapshot, goTo, tree } = await project(files, "git init; echo mine >> .git/info/exclude");
  const start = await snapshot();
  await sh("rm out");
  for (const [name, text] of Object.entries({
    ".gitignore": "*.log",
    shrinks: "s",
    grows: large,
    "out/a.log": "",
    mine: "2",
  }))
    write(name, text);
  expect(await goTo(start)).toEqual(["out"]);
  expect(tree()).toEqual({
    ".gitignore": "644 .env\n*.log\n",
    ".env": "644 key",
    shrinks: "644 s",
    grows: `644 ${large}`,
    "out/a.log": "644 ",
    mine: "644 2",
  });
});

test("a nested repository's files are covered, and no repository is written", async () => {
  const script = "git init; git add a; git init inner";
  const { write, sh, snapshot, goTo, tree } = await project({ a: "1", "inner/b": "1" }, script);
  const fingerprint = () => sh("find .git inner/.git -type f -exec cksum {} + | sort");
  const [before, start] = [await fingerprint(), await snapshot()];
  for (const name of ["a", "inner/b", "inner/c"]) write(name, "2");
  await goTo(start);
  expect(tree()).toEqual({ a: "644 1", "inner/b": "644 1" });
  expect(await fingerprint()).toBe(before);
});

test("too many files are declined", async () => {
  const { snapshot } = await project(Object.fromEntries(Array.from({ length: 101 }, (_, at) => [`f${at}`, ""])));
  await expect(snapshot()).rejects.toThrow("raise rewind.maxFiles");
});

test("pruning drops old snapshots with their content, and keeps the rest", async () => {
  const { store, write, snapshot, goTo, tree } = await project({ a: "old" });
  const old = await snapshot();
  write("a", "kept");
  const kept = await snapshot();
  write("a", "latest");
  await snapshot();
  const objects = async () => Number.parseInt(await store.git(["count-objects"]), 10);
  const before = await objects();
  fs.utimesSync(store.path("records", `${old}.json`), 1, 1);
  await prune(store, 14);
  expect(await objects()).toBe(before - 2);
  await expect(goTo(old)).rejects.toThrow("pruned");
  await goTo(kept);
  expect(tree()).toEqual({ a: "644 kept" });
});

test("a working folder that its repository ignores is covered on its own", async () => {
  const { root, store } = await project({ ".gitignore": "scratch/\n", "scratch/a": "a" }, "git init -q");
  const inner = await SnapshotStore.open(join(root, "scratch"), dirname(store.folder));
  expect(inner.root).toBe(join(root, "scratch"));
  expect((await SnapshotStore.open(root, dirname(store.folder))).root).toBe(root);
});

test("a repository that ignores all but some files is still the root", async () => {
  const { root, store } = await project({ ".gitignore": "*\n!a\n", a: "a", b: "b" }, "git init -q");
  await store.exclusively(() => takeSnapshot(store, LIMITS));
  expect([store.root, await store.git(["ls-files"])]).toEqual([root, "a\n"]);
});
