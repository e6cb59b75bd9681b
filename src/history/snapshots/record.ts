// What one snapshot holds, and the file `records/<id>.json` that it is.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { attempt } from "../../kit/process/disk.ts";
import type { SnapshotStore } from "./store.ts";

export interface Snapshot {
  /** Version 1 left out ignored files and git's own. */
  version: 1 | 2;
  /** Most files, as a tree in the store. */
  tree: string;
  /** The permissions of a plain and of an executable file in the tree, of which git holds only the difference. */
  usualModes: [plain: number, executable: number];
  /** Those of the other files in the tree. */
  modes: [path: string, mode: number][];
  /** The files that are in the vault instead. */
  held: [path: string, file: HeldFile][];
  emptyFolders: string[];
  /** Folders whose content a tool recreates. Only what git tracks in them is covered. */
  generated: string[];
  uncovered: Uncovered[];
  /** Each repository's folder, absolute, and the key of its state in the vault. */
  repositories: [folder: string, key: string][];
}

export interface HeldFile {
  key: string;
  mode: number;
}

/** A file, or a folder's files that are not in the snapshot otherwise. A rewind leaves them alone. */
export interface Uncovered {
  path: string;
  files: number;
  bytes: number;
  why: "too many" | "no room" | "unreadable";
}

interface SnapshotVersion1 extends Pick<Snapshot, "tree" | "modes"> {
  version: 1;
  skipped: string[];
}

export function saveSnapshot(store: SnapshotStore, snapshot: Snapshot): string {
  const text = JSON.stringify(snapshot);
  const id = createHash("sha256").update(text).digest("hex").slice(0, 24);
  writeWhole(store.path("records", `${id}.json`), text);
  return id;
}

export function hasSnapshot(store: SnapshotStore, id: string): boolean {
  return existsSync(recordPath(store, id));
}

export function readSnapshot(store: SnapshotStore, id: string): Snapshot {
  const path = recordPath(store, id);
  if (!existsSync(path)) throw new Error("Its snapshot is gone: it was pruned, or was taken in another folder.");
  const stored = attempt((): Snapshot | SnapshotVersion1 => JSON.parse(readFileSync(path, "utf8")));
  if (!stored) throw new Error(`Its snapshot ${path} is damaged. Choose another prompt.`);
  if (stored.version === 1) return fromVersion1(stored as SnapshotVersion1);
  if (stored.version !== 2) throw new Error(`${path} comes from a newer pi-rig. Update pi-rig.`);
  return stored;
}

function fromVersion1({ tree, modes, skipped }: SnapshotVersion1): Snapshot {
  const uncovered = skipped.map((path): Uncovered => ({ path, files: 1, bytes: 0, why: "no room" }));
  const nothingElse = { held: [], emptyFolders: [], generated: [], repositories: [] };
  return { version: 1, tree, modes, usualModes: [0o644, 0o755], uncovered, ...nothingElse };
}

function recordPath(store: SnapshotStore, id: string): string {
  return store.path("records", `${id.replace(/\W/g, "")}.json`);
}

/** Whole or not at all, and as git writes its objects: without waiting for the disk. */
export function writeWhole(path: string, content: string | Buffer): void {
  const draft = `${path}.${process.pid}.new`;
  writeFileSync(draft, content, { mode: 0o600 });
  renameSync(draft, path);
}

/** A path and the folders above it, nearest first. The root is the empty path, and is not among them. */
export function pathAndFolders(path: string): string[] {
  const all = [path];
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) all.push(path.slice(0, end));
  return all;
}

/** A test for lying at or below one of these paths. */
export function within(paths: Iterable<string>): (path: string) => boolean {
  const known = new Set(paths);
  return (path) => known.size > 0 && (known.has("") || pathAndFolders(path).some((above) => known.has(above)));
}
