import { chmodSync, lstatSync, mkdirSync, readdirSync, realpathSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setImmediate as nextTick } from "node:timers/promises";
import { blockingAncestor, readSnapshot, type Snapshot } from "./snapshot.ts";
import type { SnapshotStore } from "./store.ts";

export interface FileChange {
  path: string;
  action: "create" | "change" | "delete";
  /** The permissions to give it; none for a link or a deletion. */
  mode?: number;
  /** Its content now, to tell whether a preview still holds. */
  from: string;
}

/** What turns the files of one snapshot into those of another. */
export async function changesBetween(store: SnapshotStore, fromId: string, toId: string): Promise<FileChange[]> {
  if (fromId === toId) return [];
  const from = readSnapshot(store, fromId);
  const to = readSnapshot(store, toId);
  const oldModes = new Map(from.modes);
  const newModes = new Map(to.modes);
  const changes = new Map<string, FileChange>();
  const fields = await store.paths(["diff-tree", "-r", "-z", from.tree, to.tree]);
  for (let at = 0; at < fields.length; at += 2) {
    const [[, kind, blob = "", , status], path = ""] = [fields[at]?.split(" ") ?? [], fields[at + 1]];
    const action = status === "A" ? "create" : status === "D" ? "delete" : "change";
    changes.set(path, { path, action, mode: newModes.get(path) ?? usualMode(kind), from: blob });
  }
  for (const path of new Set([...oldModes.keys(), ...newModes.keys()])) {
    if (changes.has(path) || oldModes.get(path) === newModes.get(path)) continue;
    // The trees agree, so both modes have the same bit for the owner to run it.
    const usual = (oldModes.get(path) ?? 0) & 0o100 ? 0o755 : 0o644;
    changes.set(path, { path, action: "change", mode: newModes.get(path) ?? usual, from: "" });
  }
  return [...changes.values()];
}

/** The changes to make, without those to files that either snapshot did not cover. */
export async function planRestore(store: SnapshotStore, nowId: string, toId: string): Promise<FileChange[]> {
  const now = readSnapshot(store, nowId);
  const to = readSnapshot(store, toId);
  const changes = await changesBetween(store, nowId, toId);
  const deletions = changes.filter(({ action }) => action === "delete").map(({ path }) => path);
  const rulesDiffer = changes.some(({ path }) => basename(path) === ".gitignore");
  const ignoredThen = rulesDiffer && deletions.length > 0 ? await ignoredIn(store, to, deletions) : [];
  const uncovered = new Set([...now.skipped, ...to.skipped, ...ignoredThen]);
  return changes.filter(({ path }) => !uncovered.has(path));
}

/**
 * Makes the changes. Returns the paths that it left, because something with no snapshot is in their way.
 * A folder that it empties goes too, unless it is `cwd`, where Pi and the user's shell stand.
 */
export async function restore(
  store: SnapshotStore,
  toId: string,
  changes: readonly FileChange[],
  cwd = store.root,
): Promise<string[]> {
  const { root } = store;
  const kept = [root, realpathSync(cwd)];
  for (const [count, { path }] of changes.filter(({ action }) => action === "delete").entries()) {
    if (count % 200 === 199) await nextTick();
    rmSync(join(root, path), { force: true });
    let folder = dirname(join(root, path));
    for (; !kept.includes(folder) && readdirSync(folder).length === 0; folder = dirname(folder)) rmdirSync(folder);
  }
  const isFree = ({ path, action }: FileChange): boolean => {
    if (action !== "create") return true;
    if (blockingAncestor(root, path)) return false;
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    const entries = stats?.isDirectory()
      ? readdirSync(join(root, path), { recursive: true, withFileTypes: true })
      : undefined;
    return !stats || entries?.every((entry) => entry.isDirectory()) === true;
  };
  const { free = [], blocked = [] } = Object.groupBy(
    changes.filter(({ action }) => action !== "delete"),
    (change) => (isFree(change) ? "free" : "blocked"),
  );
  await checkOut(
    store,
    readSnapshot(store, toId),
    free.map(({ path }) => path),
    root,
  );
  for (const { path, mode } of free) if (mode !== undefined) chmodSync(join(root, path), mode);
  return blocked.map(({ path }) => path);
}

async function checkOut(store: SnapshotStore, { tree }: Snapshot, paths: string[], cwd: string): Promise<void> {
  await store.git(["read-tree", tree], store.scratch());
  await store.paths(["checkout-index", "-z", "--force", "--stdin"], { ...store.scratch(), cwd, paths });
  rmSync(store.path("scratch-index"));
}

/** A file that was ignored then may well have existed, so its absence from the snapshot says nothing. */
async function ignoredIn(store: SnapshotStore, snapshot: Snapshot, paths: string[]): Promise<string[]> {
  const cwd = store.path("scratch-rules");
  const listed = await store.paths(["ls-tree", "-r", "-z", "--name-only", snapshot.tree]);
  mkdirSync(cwd, { recursive: true });
  try {
    await checkOut(
      store,
      snapshot,
      listed.filter((path) => basename(path) === ".gitignore"),
      cwd,
    );
    // `./`, because a name that starts with a colon would be read as a pattern.
    const asked = { cwd, paths: paths.map((path) => `./${path}`), alsoFine: 1 };
    return (await store.paths(["check-ignore", "-z", "--no-index", "--stdin"], asked)).map((path) => path.slice(2));
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

function usualMode(gitMode: string | undefined): number | undefined {
  return gitMode === "100755" ? 0o755 : gitMode === "100644" ? 0o644 : undefined;
}
