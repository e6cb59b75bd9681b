// Files that look new by their path, but that the agent only moved. Deleting one would delete the last of its content.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { attempt, disk } from "../../kit/process/disk.ts";
import type { Work } from "../../kit/process/slices.ts";
import { CLOCK_LAG_MS } from "./activity.ts";
import { changesBetween, type FileChange } from "./file-changes.ts";
import type { Span } from "./plan.ts";
import { hasSnapshot, readSnapshot } from "./record.ts";
import type { SnapshotStore } from "./store.ts";
import { linkKeyOf } from "./vault.ts";

/** Those that are older than the snapshot: they came from outside the project, or from a folder with no copy. */
export function* movedIn(root: string, files: FileChange[], since: number): Work<string[]> {
  const restored = new Set(files.map(({ to }) => to?.id));
  const moved: string[] = [];
  for (const { path, from, to } of files) {
    yield;
    const stats = from && !to && !restored.has(from.id) ? attempt(() => lstatSync(join(root, path))) : undefined;
    // Some disks do not know when a file was made.
    if (!stats?.birthtimeMs || restored.has(linkKeyOf(stats))) continue;
    if (Math.max(stats.birthtimeMs, stats.mtimeMs) < since - CLOCK_LAG_MS) moved.push(path);
  }
  return moved;
}

/** Those that hold what the user wrote to a file that is gone. */
export async function movedFromUser(store: SnapshotStore, files: FileChange[], idle: Span[]): Promise<string[]> {
  const deleted = files.filter(({ to }) => !to);
  if (deleted.length === 0) return [];
  const written = new Set<string | undefined>();
  for (const [from, to] of idle) {
    if (from === to || !hasSnapshot(store, from) || !hasSnapshot(store, to)) continue;
    for (const change of await changesBetween(store, readSnapshot(store, from), readSnapshot(store, to))) {
      if (change.to && !disk.kind(join(store.root, change.path))) written.add(change.to.id);
    }
  }
  return deleted.filter(({ from }) => written.has(from?.id)).map(({ path }) => path);
}
