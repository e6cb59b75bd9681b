import { createHash } from "node:crypto";
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  readFileSync,
  renameSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTick } from "node:timers/promises";
import { errorCode } from "../../kit/output/text.ts";
import type { SnapshotStore } from "./store.ts";

export interface Limits {
  maxFiles: number;
  maxFileMegabytes: number;
  maxTotalMegabytes: number;
}

/** The file `records/<id>.json`. */
export interface Snapshot {
  version: 1;
  tree: string;
  /** Permissions other than 644 and 755, which git cannot hold. */
  modes: [path: string, mode: number][];
  /** Too large or unreadable. A rewind leaves them alone. */
  skipped: string[];
}

/** The file `latest.json`: what the next snapshot builds on. */
interface Latest extends Pick<Snapshot, "version" | "modes"> {
  /** Changed so lately that git, which compares whole seconds, would miss a further change of mode. */
  recent: string[];
}

const MEGABYTE = 1024 * 1024;
const LISTING_MS = 15_000;
/** Two commands as one, since starting a program costs far more from a process of Pi's size than from git. */
const RECORD = ["alias.rig-record=!git update-index -z --add --remove --replace --stdin && git write-tree"];
const UNTRACKED = ["ls-files", "-z", "--others", "--exclude-standard"];

/** Records the files as they are now, and returns the snapshot's id. Call it within `store.exclusively`. */
export async function takeSnapshot(store: SnapshotStore, limits: Limits): Promise<string> {
  const latest = readLatest(store);
  const [touched, added] = await Promise.all([
    latest ? store.paths(["diff-files", "-z", "--name-only"]) : store.paths(["ls-files", "-z"]),
    listUntracked(store, ""),
  ]);
  if (added.length > limits.maxFiles)
    throw new Error(`${store.root} has over ${limits.maxFiles} files. Ignore some, or raise rewind.maxFiles`);

  const modes = new Map(latest?.modes);
  const kept: string[] = [];
  const gone: string[] = [];
  const skipped: string[] = [];
  const recent: string[] = [];
  let bytes = 0;
  let count = 0;
  for (const path of new Set([...touched, ...added, ...(latest?.recent ?? [])])) {
    if (++count % 1000 === 0) await nextTick();
    const stats = statsOf(store.root, path);
    modes.delete(path);
    if (!stats || stats.size > limits.maxFileMegabytes * MEGABYTE || !isReadable(join(store.root, path), stats)) {
      gone.push(path);
      if (stats) skipped.push(path);
      continue;
    }
    kept.push(path);
    bytes += stats.size;
    if (stats.ctimeMs > Date.now() - 2000) recent.push(path);
    const mode = stats.mode & 0o7777;
    if (stats.isFile() && mode !== 0o644 && mode !== 0o755) modes.set(path, mode);
  }
  if (bytes > limits.maxTotalMegabytes * MEGABYTE)
    throw new Error(
      `${store.root} has over ${limits.maxTotalMegabytes} MB of new files. Ignore some, or raise rewind.maxTotalMegabytes`,
    );

  // Before the index, so that after a crash in between, the same files are looked at again.
  writeJson(store.path("latest.json"), { version: 1, modes: [...modes], recent } satisfies Latest);
  if (gone.length > 0) await store.paths(["update-index", "-z", "--force-remove", "--stdin"], { paths: gone });
  const tree = (
    await store.git(["rig-record"], { config: RECORD, input: kept.map((path) => `${path}\0`).join("") })
  ).trim();
  const snapshot: Snapshot = { version: 1, tree, modes: [...modes].sort(), skipped: skipped.sort() };
  const id = createHash("sha256").update(JSON.stringify(snapshot)).digest("hex").slice(0, 24);
  writeJson(store.path("records", `${id}.json`), snapshot);
  return id;
}

export function readSnapshot(store: SnapshotStore, id: string): Snapshot {
  const path = store.path("records", `${id.replace(/\W/g, "")}.json`);
  if (!existsSync(path)) throw new Error("Its snapshot is gone: it was pruned, or was taken in another folder.");
  const snapshot: Snapshot = JSON.parse(readFileSync(path, "utf8"));
  if (snapshot.version !== 1) throw new Error(`${path} comes from a newer pi-rig. Update pi-rig.`);
  return snapshot;
}

/** Git lists a nested repository as a folder, until the index holds a file of it. */
async function listUntracked(store: SnapshotStore, folder: string): Promise<string[]> {
  const options = folder ? { ...store.scratch(), cwd: join(store.root, folder) } : {};
  const listed = await store.paths(UNTRACKED, { ...options, timeoutMs: LISTING_MS });
  const files = listed.filter((path) => !path.endsWith("/")).map((path) => folder + path);
  const nested: string[][] = [];
  for (const path of listed.filter((entry) => entry.endsWith("/")))
    nested.push(await listUntracked(store, folder + path));
  return files.concat(...nested);
}

/** Undefined unless it is a file or a link, with no link on the way to it. */
function statsOf(root: string, path: string): Stats | undefined {
  try {
    const stats = lstatSync(join(root, path));
    return (stats.isFile() || stats.isSymbolicLink()) && !blockingAncestor(root, path) ? stats : undefined;
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP", "EACCES"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

/** The first name on the way to `path` that exists and is not a real folder. */
export function blockingAncestor(root: string, path: string): string | undefined {
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) {
    const stats = lstatSync(join(root, path.slice(0, end)), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats && path.slice(0, end);
  }
  return undefined;
}

function isReadable(path: string, stats: Stats): boolean {
  try {
    if (stats.isFile()) accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** It can be rebuilt from the files, so a damaged one only costs time. */
function readLatest(store: SnapshotStore): Latest | undefined {
  try {
    const latest: Latest = JSON.parse(readFileSync(store.path("latest.json"), "utf8"));
    return latest.version === 1 ? latest : undefined;
  } catch {
    return undefined;
  }
}

/** Whole or not at all, and as git writes its objects: without waiting for the disk. */
function writeJson(path: string, value: object): void {
  writeFileSync(`${path}.new`, JSON.stringify(value));
  renameSync(`${path}.new`, path);
}
