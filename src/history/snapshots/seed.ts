// The first snapshot starts from the project's own index and objects, so that unchanged files need not be read.
// The store has the objects under names of its own, which outlast `git gc` and the loss of `.git`.
import { copyFileSync, existsSync, linkSync, rmSync, statSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt, disk, succeeds } from "../../kit/process/disk.ts";
import { Git } from "../../kit/process/git.ts";
import { eachInSlices, inSlices, type Work } from "../../kit/process/slices.ts";
import { keptObjectPath, objectsIn, type RepositoryState } from "./repositories.ts";
import type { SnapshotStore } from "./store.ts";

/** With one of these, what git stores can differ from the file and still have its size. */
const CONVERTING = ["filter", "ident", "working-tree-encoding"];
/** A cached file or link that is in no conflict and that git has not been told to overlook. */
const PLAIN_ENTRY = /^H 1[02]0\d{3} (\w{40}) 0\t/;
const SIZED_ENTRY = /^\d+ blob (\w+) +(\d+)\t/;

export interface SeedSource {
  /** The project's repository, and what has been kept of it. */
  folder: string;
  state: RepositoryState;
  objectSizes: Promise<Map<string, number>>;
}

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

/** By id, the size of each file of the last commit. Asking takes a while, so it goes on while the objects are kept. */
export async function committedSizes(root: string, signal?: AbortSignal): Promise<Map<string, number>> {
  const git = new Git({ cwd: root, signal, maxBytes: 2 ** 28 });
  // Without an answer, as before a first commit, every file is read.
  const rows = await git.fields(["ls-tree", "-r", "-z", "--long", "HEAD"]).catch(() => []);
  return inSlices(parseSizes(rows));
}

function* parseSizes(rows: string[]): Work<Map<string, number>> {
  const sizes = new Map<string, number>();
  for (const row of rows) {
    yield;
    const [, id, size] = SIZED_ENTRY.exec(row) ?? [];
    if (id) sizes.set(id, Number(size));
  }
  return sizes;
}

export async function seedIndex(
  store: SnapshotStore,
  { folder, state, objectSizes }: SeedSource,
  signal?: AbortSignal,
): Promise<Seed> {
  const index = join(folder, state.own, "index");
  if (!existsSync(index)) return { tracked: [], sizes: new Map() };
  try {
    usePacks(store, state);
    copyIndex(store, join(folder, state.own));
    return await dropUnsure(store, objectSizes, signal);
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
async function dropUnsure(
  store: SnapshotStore,
  objectSizes: SeedSource["objectSizes"],
  signal?: AbortSignal,
): Promise<Seed> {
  const rows = await store.paths(["ls-files", "-z", "--stage", "-v"], { signal });
  const { tracked, ids } = await inSlices(parseEntries(rows), signal);
  const [sizeOf, converted, answers] = await Promise.all([
    objectSizes,
    convertedAmong(store.root, tracked, signal),
    store.git(["cat-file", "--buffer", "--batch-check=%(objectname)"], {
      input: [...ids.values(), ""].join("\n"),
      signal,
    }),
  ]);
  const missing = new Set(answers.includes(" missing") ? answers.match(/^\w+(?= missing$)/gm) : []);
  const sizes = new Map<string, number>();
  const unsure: string[] = [];
  await eachInSlices(tracked, (path) => {
    const id = ids.get(path) ?? "";
    const size = sizeOf.get(id);
    if (size === undefined || missing.has(id) || converted.has(path)) unsure.push(path);
    else sizes.set(path, size);
  });
  await forget(store, unsure, signal);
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
