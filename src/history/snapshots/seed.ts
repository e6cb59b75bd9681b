// The first snapshot starts from the project's own index and objects, so that unchanged files need not be read.
// The store has the objects under names of its own, which outlast `git gc` and the loss of `.git`.
import { copyFileSync, existsSync, linkSync, rmSync, statSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt, disk, succeeds } from "../../kit/process/disk.ts";
import { Git } from "../../kit/process/git.ts";
import { inSlices, type Work } from "../../kit/process/slices.ts";
import { keptObjectPath, objectsIn, type RepositoryState } from "./repositories.ts";
import type { SnapshotStore } from "./store.ts";

/** With one of these, what git stores can differ from the file and still have its size. */
const CONVERTING = ["filter", "ident", "working-tree-encoding"];
/** A cached file or link that is in no conflict and that git has not been told to overlook. */
const PLAIN_ENTRY = /^H 1[02]0\d{3} (\w{40}) 0\t/;

export interface Seed {
  /** Every path that the project tracks. */
  tracked: string[];
  /** The size of the stored content of those whose entries are in the store's index. */
  sizes: Map<string, number>;
}

export function clearIndex(store: SnapshotStore): void {
  const names = disk.list(store.folder).filter((name) => /^(index$|sharedindex\.)/.test(name));
  for (const name of names) rmSync(store.path(name), { force: true });
}

export async function seedIndex(
  store: SnapshotStore,
  folder: string,
  state: RepositoryState,
  signal?: AbortSignal,
): Promise<Seed> {
  const index = join(folder, state.own, "index");
  if (!existsSync(index)) return { tracked: [], sizes: new Map() };
  try {
    usePacks(store, state);
    copyIndex(store, join(folder, state.own));
    return await dropUnsure(store, signal);
  } catch {
    signal?.throwIfAborted();
    // An index that the store's git cannot use, as with SHA-256, only makes the first snapshot slower.
    clearIndex(store);
    const tracked = await new Git({ cwd: store.root, signal }).fields(["ls-files", "-z"]).catch(() => []);
    return { tracked, sizes: new Map() };
  }
}

/** These stay for as long as the store does, since git writes no object again that one of them holds. */
function usePacks(store: SnapshotStore, { objects, ...state }: RepositoryState): void {
  const packs = objectsIn(store, { ...state, objects: { packs: objects["objects/pack"] ?? "" } });
  for (const path of packs.filter((name) => /\.(pack|idx)$/.test(name))) {
    const source = keptObjectPath(store, path);
    const destination = store.path("objects", "pack", basename(path));
    if (!existsSync(destination) && !succeeds(() => linkSync(source, destination))) copyFileSync(source, destination);
  }
}

function copyIndex(store: SnapshotStore, from: string): void {
  for (const name of disk.list(from).filter((one) => /^(index$|sharedindex\.)/.test(one))) {
    // git trusts the entries by the index's own date.
    const { atime, mtime } = statSync(join(from, name));
    copyFileSync(join(from, name), store.path(name));
    attempt(() => utimesSync(store.path(name), atime, mtime));
  }
}

/** Takes out each entry whose object is missing or may not be the file's very bytes. */
async function dropUnsure(store: SnapshotStore, signal?: AbortSignal): Promise<Seed> {
  const rows = await store.paths(["ls-files", "-z", "--stage", "-v"], { signal });
  const { tracked, ids } = await inSlices(parseEntries(rows), signal);
  const [converted, sizeLines] = await Promise.all([
    convertedAmong(store.root, tracked, signal),
    store.git(["cat-file", "--buffer", "--batch-check=%(objectsize)"], {
      input: [...ids.values(), ""].join("\n"),
      signal,
    }),
  ]);
  const sizes = new Map<string, number>();
  const lines = sizeLines.split("\n").values();
  for (const path of ids.keys()) {
    const size = Number(lines.next().value);
    if (!Number.isNaN(size) && !converted.has(path)) sizes.set(path, size);
  }
  await forget(
    store,
    tracked.filter((path) => !sizes.has(path)),
    signal,
  );
  return { tracked, sizes };
}

function* parseEntries(rows: string[]): Work<{ tracked: string[]; ids: Map<string, string> }> {
  const tracked: string[] = [];
  const ids = new Map<string, string>();
  for (const row of rows) {
    yield;
    const path = row.slice(row.indexOf("\t") + 1);
    const id = PLAIN_ENTRY.exec(row)?.[1];
    if (path !== tracked.at(-1)) tracked.push(path);
    if (id) ids.set(path, id);
  }
  return { tracked, ids };
}

async function convertedAmong(root: string, paths: string[], signal?: AbortSignal): Promise<Set<string>> {
  const input = paths.map((path) => `${path}\0`).join("");
  const git = new Git({ cwd: root, signal, maxBytes: 2 ** 28 });
  const fields = await git.fields(["check-attr", "-z", "--stdin", "--all"], { input });
  const isConverted = (index: number): boolean =>
    CONVERTING.includes(fields[index + 1] ?? "") && fields[index + 2] !== "unset";
  return new Set(fields.filter((_path, index) => index % 3 === 0 && isConverted(index)));
}

export async function forget(store: SnapshotStore, paths: string[], signal?: AbortSignal): Promise<void> {
  if (paths.length > 0) await store.paths(["update-index", "-z", "--force-remove", "--stdin"], { paths, signal });
}
