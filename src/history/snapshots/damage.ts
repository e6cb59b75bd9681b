// A crash can leave a file of the store empty or cut short. git would go on trusting it.
import { createHash } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { inflate } from "node:zlib";
import { errorCode } from "../../kit/output/text.ts";
import { disk } from "../../kit/process/disk.ts";
import type { Work } from "../../kit/process/slices.ts";
import { clearIndex } from "./seed.ts";
import type { SnapshotStore } from "./store.ts";

export function* looseObjects(store: SnapshotStore): Generator<{ id: string; file: string }> {
  for (const folder of disk.list(store.path("objects")).filter((name) => name.length === 2)) {
    for (const name of disk.list(store.path("objects", folder))) {
      yield { id: folder + name, file: store.path("objects", folder, name) };
    }
  }
}

/** Returns how many there were. */
export function* removeEmptyObjects(store: SnapshotStore): Work<number> {
  let count = 0;
  for (const { file } of looseObjects(store)) {
    yield;
    if (statSync(file, { throwIfNoEntry: false })?.size !== 0) continue;
    rmSync(file);
    count++;
  }
  return count;
}

/** Has the next snapshot start afresh, which writes again each missing object that a file still has the content of. */
export function startAfresh(store: SnapshotStore): void {
  rmSync(store.path("latest.json"), { force: true });
  clearIndex(store);
  store.resetFrame();
}

/** Those of these objects that cannot be read. A damaged one is removed, so that it can be written again. */
export async function unreadableAmong(store: SnapshotStore, ids: Iterable<string>): Promise<Set<string>> {
  const notLoose: string[] = [];
  for (const id of new Set(ids)) {
    const file = store.path("objects", id.slice(0, 2), id.slice(2));
    if (await isSound(file, id)) continue;
    rmSync(file, { force: true });
    notLoose.push(id);
  }
  if (notLoose.length === 0) return new Set();
  const answers = await store.git(["cat-file", "--buffer", "--batch-check"], { input: `${notLoose.join("\n")}\n` });
  return new Set(answers.match(/^\w+(?= missing$)/gm));
}

async function isSound(file: string, id: string): Promise<boolean> {
  const stored = await readFile(file).catch((error: unknown) => {
    if (errorCode(error) !== "ENOENT") throw error;
  });
  const content = stored && (await promisify(inflate)(stored).catch(() => undefined));
  return content !== undefined && createHash("sha1").update(content).digest("hex") === id;
}
