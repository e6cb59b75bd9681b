import { join } from "node:path";
import { disk } from "../process/disk.ts";

const MAX_FOLDERS = 1000;

/** The folder and those below it, nearest first. Links are followed, each once. `isLeaf` ends the descent. */
export function foldersBelow(root: string, isLeaf: (folder: string) => boolean = () => false): string[] {
  if (disk.kind(root) !== "folder") return [];
  const folders = new Map([[disk.real(root), root]]);
  for (const [real, folder] of folders) {
    if (isLeaf(folder)) continue;
    for (const { name, kind } of disk.entries(folder).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, name);
      if (kind === "file" || name.startsWith(".") || name === "node_modules" || folders.size >= MAX_FOLDERS) continue;
      const key = kind === "link" ? disk.real(path) : join(real, name);
      if (!folders.has(key) && (kind === "folder" || disk.kind(path) === "folder")) folders.set(key, path);
    }
  }
  return [...folders.values()];
}

/** The files at or below a path whose names match. */
export function filesBelow(root: string, wanted: RegExp): string[] {
  if (disk.kind(root) === "file") return wanted.test(root) ? [root] : [];
  return foldersBelow(root).flatMap((folder) =>
    disk
      .entries(folder)
      .filter(({ name, kind }) => kind !== "folder" && wanted.test(name))
      .map(({ name }) => join(folder, name))
      .sort(),
  );
}
