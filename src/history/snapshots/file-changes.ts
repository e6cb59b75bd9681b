// What turns the files of one snapshot into those of another.
import { mkdirSync, rmSync } from "node:fs";
import { basename } from "node:path/posix";
import { type Snapshot, within } from "./record.ts";
import type { SnapshotStore } from "./store.ts";

/** A blob of the store or a key of its vault. A link has no permissions. */
export interface Content {
  place: "tree" | "vault";
  id: string;
  mode: number | undefined;
}

/** With only `to` it is created, and with only `from` deleted. */
export interface FileChange {
  path: string;
  from?: Content;
  to?: Content;
}

export async function changesBetween(store: SnapshotStore, from: Snapshot, to: Snapshot): Promise<FileChange[]> {
  const changes = new Map<string, FileChange>();
  const contentIn = { from: contentReader(from), to: contentReader(to) };
  const fields = from.tree === to.tree ? [] : await store.paths(["diff-tree", "-r", "-z", from.tree, to.tree]);
  for (let index = 0; index < fields.length; index += 2) {
    const [fromKind = "", toKind = "", fromId = "", toId = ""] = fields[index]?.slice(1).split(" ") ?? [];
    const path = fields[index + 1] ?? "";
    changes.set(path, { path, from: contentIn.from(path, fromKind, fromId), to: contentIn.to(path, toKind, toId) });
  }
  for (const { path, kind, id } of await entriesWithOtherModes(store, from, to, changes)) {
    changes.set(path, { path, from: contentIn.from(path, kind, id), to: contentIn.to(path, kind, id) });
  }
  for (const [side, snapshot] of [
    ["from", from],
    ["to", to],
  ] as const) {
    for (const [path, { key, mode }] of snapshot.held) {
      changes.set(path, { ...changes.get(path), path, [side]: { place: "vault", id: key, mode } });
    }
  }
  return [...changes.values()].filter((change) => !isSame(change.from, change.to));
}

export function isSame(one: Content | undefined, other: Content | undefined): boolean {
  return one?.id === other?.id && one?.mode === other?.mode;
}

function contentReader({
  modes,
  usualModes,
}: Snapshot): (path: string, kind: string, id: string) => Content | undefined {
  const unusual = new Map(modes);
  return (path, kind, id) => {
    if (kind === "000000") return undefined;
    const mode = kind === "120000" ? undefined : (unusual.get(path) ?? usualModes[kind === "100755" ? 1 : 0]);
    return { place: "tree", id, mode };
  };
}

/** The files that are the same to git, and whose permissions differ all the same. */
async function entriesWithOtherModes(
  store: SnapshotStore,
  from: Snapshot,
  to: Snapshot,
  known: Map<string, FileChange>,
): Promise<{ path: string; kind: string; id: string }[]> {
  const fromModes = new Map(from.modes);
  const toModes = new Map(to.modes);
  const differs = (path: string): boolean => !known.has(path) && fromModes.get(path) !== toModes.get(path);
  const paths = new Set([...fromModes.keys(), ...toModes.keys()].filter(differs));
  if (paths.size === 0) return [];
  return (await store.paths(["ls-tree", "-r", "-z", to.tree])).flatMap((row) => {
    const path = row.slice(row.indexOf("\t") + 1);
    if (!paths.has(path)) return [];
    const [kind = "", , id = ""] = row.split(/[ \t]/, 3);
    return { path, kind, id };
  });
}

/** Of the files that a snapshot lacks, those that it would have lacked even if they had been there. */
export async function outOfSight(store: SnapshotStore, snapshot: Snapshot, paths: string[]): Promise<Set<string>> {
  const wasLeftOut = within([...snapshot.generated, ...snapshot.uncovered.map(({ path }) => path)]);
  const unseen = paths.filter(wasLeftOut);
  if (snapshot.version === 2 || paths.length === 0) return new Set(unseen);
  const gitFiles = paths.filter((path) => basename(path) === ".git");
  return new Set([...unseen, ...gitFiles, ...(await ignoredIn(store, snapshot, paths))]);
}

async function ignoredIn(store: SnapshotStore, { tree }: Snapshot, paths: string[]): Promise<Set<string>> {
  const cwd = store.path("scratch-rules");
  const listed = await store.paths(["ls-tree", "-r", "-z", "--name-only", tree]);
  mkdirSync(cwd, { recursive: true });
  try {
    await checkOut(
      store,
      tree,
      listed.filter((path) => basename(path) === ".gitignore"),
      cwd,
    );
    return await store.ignoredAmong(paths, { cwd });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** Writes these files of a tree below an empty folder. */
export async function checkOut(store: SnapshotStore, tree: string, paths: string[], cwd: string): Promise<void> {
  if (paths.length === 0) return;
  try {
    await store.git(["read-tree", tree], store.scratch());
    await store.paths(["checkout-index", "-z", "--stdin"], { ...store.scratch(), cwd, paths });
  } finally {
    rmSync(store.path("scratch-index"), { force: true });
  }
}
