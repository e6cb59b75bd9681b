// Keeps a store within its age and size, by dropping the oldest snapshots and whatever only they needed.
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { attempt, disk } from "../../kit/process/disk.ts";
import { inSlices, type Work } from "../../kit/process/slices.ts";
import { withFileLock } from "../../kit/storage/files.ts";
import { looseObjects } from "./damage.ts";
import { MEGABYTE } from "./placement.ts";
import { readSnapshot, type Snapshot } from "./record.ts";
import { keptObjectPath, readRepository } from "./repositories.ts";
import { readLatest } from "./snapshotter.ts";
import type { SnapshotStore } from "./store.ts";

export interface Retention {
  keepDays: number;
  maxStoreMegabytes: number;
}

const DAY_MS = 24 * 60 * 60 * 1000;
const MAX_SNAPSHOTS = 2000;
/** Whatever their size, so that the last few turns can always be undone. */
const ALWAYS_KEPT = 10;
/** It is measured again when it has grown by this share of its cap. */
const GROWTH_SHARE = 0.1;
const DROPPED_SHARE = 0.25;

const ageOf = (path: string): number => Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);

/** Does nothing unless a day has passed or the store has grown. Returns how many snapshots went for want of room. */
export async function prune(store: SnapshotStore, { keepDays, maxStoreMegabytes }: Retention): Promise<number> {
  const cap = maxStoreMegabytes * MEGABYTE;
  const bytes = readLatest(store)?.bytes ?? 0;
  const bytesThen = Number(attempt(() => readFileSync(store.path("pruned"), "utf8")) ?? 0);
  const hasGrown = Math.abs(bytes - bytesThen) > cap * GROWTH_SHARE;
  if (!hasGrown && ageOf(store.path("pruned")) < DAY_MS) return 0;
  const dropped = await store.exclusively(async () => {
    writeFileSync(store.path("pruned"), String(bytes));
    const young = await dropOld(store, keepDays * DAY_MS);
    let kept = young;
    while (kept.length > ALWAYS_KEPT && (await inSlices(sizeOf(store))) > cap) {
      const count = Math.max(ALWAYS_KEPT, Math.floor(kept.length * (1 - DROPPED_SHARE)));
      await keepOnly(store, kept.slice(0, count));
      kept = kept.slice(0, count);
    }
    return young.length - kept.length;
  });
  await dropUnusedStores(dirname(store.folder), keepDays * DAY_MS);
  return dropped;
}

/** Returns the ids of the rest, newest first. */
async function dropOld(store: SnapshotStore, maxAge: number): Promise<string[]> {
  for (const name of disk.list(store.path("spans"))) {
    if (ageOf(store.path("spans", name)) > maxAge) rmSync(store.path("spans", name), { force: true });
  }
  const names = disk.list(store.path("records"));
  const records = names.map((name) => ({ name, age: ageOf(store.path("records", name)) }));
  const newestFirst = records.filter(({ name }) => name.endsWith(".json")).sort((one, other) => one.age - other.age);
  // The next snapshot builds on the newest.
  const young = newestFirst.filter(({ age }, index) => age < maxAge || index === 0).slice(0, MAX_SNAPSHOTS);
  const ids = young.map(({ name }) => basename(name, ".json"));
  if (ids.length < names.length) await keepOnly(store, ids);
  return ids;
}

async function keepOnly(store: SnapshotStore, ids: string[]): Promise<void> {
  const needed = new Set(ids.map((id) => store.path("records", `${id}.json`)));
  const trees = await inSlices(markNeeded(store, ids, needed));
  const input = `${[...trees].join("\n")}\n`;
  const listing = ["rev-list", "--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any", "--stdin"];
  const reachable = new Set((await store.git(listing, { input })).split("\n"));
  await inSlices(sweep(store, needed, reachable));
}

/** Adds the store's files that these snapshots name, and returns their trees. */
function* markNeeded(store: SnapshotStore, ids: string[], needed: Set<string>): Work<Set<string>> {
  const trees = new Set<string>();
  const isNew = (key: string): boolean => needed.size < needed.add(store.vault.path(key)).size;
  for (const id of ids) {
    yield;
    const snapshot = readForPruning(store, id);
    if (!snapshot) continue;
    trees.add(snapshot.tree);
    for (const [, { key }] of snapshot.held) needed.add(store.vault.path(key));
    for (const state of snapshot.repositories.flatMap(([, key]) => (isNew(key) && readRepository(store, key)) || [])) {
      for (const { key } of Object.values(state.files)) needed.add(store.vault.path(key));
      for (const key of Object.values(state.objects).filter(isNew)) {
        yield;
        for (const path of store.vault.text(key)?.split("\n") ?? []) needed.add(keptObjectPath(store, path));
      }
    }
  }
  return trees;
}

/** A damaged record needs nothing. One from a newer pi-rig throws, since what it needs is unknown. */
function readForPruning(store: SnapshotStore, id: string): Snapshot | undefined {
  const isJson = attempt(() => JSON.parse(readFileSync(store.path("records", `${id}.json`), "utf8"))) !== undefined;
  return isJson ? readSnapshot(store, id) : undefined;
}

/** Records first, so that after a kill none names what is gone. */
function* sweep(store: SnapshotStore, needed: Set<string>, reachable: Set<string>): Work<void> {
  const inFolder = (name: string): string[] => disk.list(store.path(name)).map((file) => store.path(name, file));
  for (const file of [...inFolder("records"), ...inFolder("vault")]) {
    yield;
    if (!needed.has(file)) rmSync(file, { force: true });
  }
  for (const { id, file } of looseObjects(store)) {
    yield;
    if (!reachable.has(id) && !needed.has(file)) rmSync(file, { force: true });
  }
}

/** A file that the project still has under another name takes no room of its own. */
function* sizeOf(store: SnapshotStore): Work<number> {
  const others = ["records", "vault"].flatMap((name) =>
    disk.list(store.path(name)).map((file) => store.path(name, file)),
  );
  let bytes = 0;
  for (const file of [...others, ...looseObjects(store).map((object) => object.file)]) {
    yield;
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.nlink === 1) bytes += stats.size;
  }
  return bytes;
}

async function dropUnusedStores(stores: string, maxAge: number): Promise<void> {
  for (const name of disk.list(stores).filter((one) => /^\w+$/.test(one))) {
    const folder = join(stores, name);
    const isUnused = (): boolean => ageOf(join(folder, "info", "exclude")) > maxAge;
    if (isUnused()) await withFileLock(folder, async () => isUnused() && rm(folder, { recursive: true, force: true }));
  }
}
