// Files that a running program writes to. It would go on writing to the old file, and all of that would be lost.
import { lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { attempt, disk } from "../../kit/process/disk.ts";
import { inSlices, type Work } from "../../kit/process/slices.ts";
import type { FileChange } from "./file-changes.ts";
import { pathAndFolders, within } from "./record.ts";
import type { SnapshotStore } from "./store.ts";

const SQLITE_PART = /-(wal|shm|journal)$/;

/** A database and its logs fit only each other. */
export function databaseOf(path: string): string {
  return path.replace(SQLITE_PART, "");
}

/** `isClaimed` tells the files that the agent's own calls named. */
export async function filesInUse(
  store: SnapshotStore,
  files: FileChange[],
  isClaimed: (path: string) => boolean,
): Promise<string[]> {
  const present = files.filter(({ from }) => from).map(({ path }) => path);
  if (present.length === 0) return [];
  const open = await inSlices(openForWriting(store.root));
  // SQLite has this file for as long as a database is open, also in a container or where there is no /proc.
  const hasReaders = (path: string): boolean => disk.kind(join(store.root, `${databaseOf(path)}-shm`)) === "file";
  // A server's data folder fits together too, though only some of its files are open.
  const folders = [...open].flatMap((path) => pathAndFolders(path).slice(1));
  const ignored = await store.ignoredAmong([...new Set(folders)].map((folder) => `${folder}/`));
  const isInDataFolder = within([...ignored].map((folder) => folder.slice(0, -1)));
  return present.filter((path) => open.has(path) || hasReaders(path) || (isInDataFolder(path) && !isClaimed(path)));
}

function* openForWriting(root: string): Work<Set<string>> {
  const open = new Set<string>();
  for (const pid of disk.list("/proc").filter((name) => /^\d+$/.test(name))) {
    for (const descriptor of disk.list(`/proc/${pid}/fd`)) {
      yield;
      const link = `/proc/${pid}/fd/${descriptor}`;
      const file = attempt(() => readlinkSync(link));
      if (!file?.startsWith(`${root}/`)) continue;
      // The link's own permissions say how the file was opened.
      const mode = attempt(() => lstatSync(link).mode) ?? 0;
      if (mode & 0o200) open.add(file.slice(root.length + 1));
    }
  }
  return open;
}
