import { readdirSync, statSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { withFileLock } from "../../kit/storage/files.ts";
import { readSnapshot } from "./snapshot.ts";
import type { SnapshotStore } from "./store.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const MAX_SNAPSHOTS = 2000;

const ageOf = (path: string): number => Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);

/** At most once a day, drops this store's old snapshots, and the stores of folders that are no longer worked in. */
export async function prune(store: SnapshotStore, keepDays: number): Promise<void> {
  if (ageOf(store.path("pruned")) < DAY_MS) return;
  await store.exclusively(async () => {
    writeFileSync(store.path("pruned"), "");
    const records = readdirSync(store.path("records"))
      .map((name) => ({ name, age: ageOf(store.path("records", name)) }))
      .sort((a, b) => a.age - b.age);
    const kept = records
      .filter(({ name, age }) => name.endsWith(".json") && age < keepDays * DAY_MS)
      .slice(0, MAX_SNAPSHOTS);
    if (kept.length === records.length) return;
    const trees = kept.map(({ name }) => readSnapshot(store, name.slice(0, -".json".length)).tree);
    for (const { name } of new Set(records).difference(new Set(kept))) await rm(store.path("records", name));
    await store.git(["prune", "--expire=now", ...new Set(trees)]);
  });
  const stores = dirname(store.folder);
  for (const folder of readdirSync(stores)
    .filter((name) => /^\w+$/.test(name))
    .map((name) => join(stores, name))) {
    const isStale = (): boolean => ageOf(join(folder, "info", "exclude")) > keepDays * DAY_MS;
    if (isStale()) await withFileLock(folder, async () => isStale() && rm(folder, { recursive: true, force: true }));
  }
}
