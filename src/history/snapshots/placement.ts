// Where each new or changed file goes: into the tree as a copy, into the vault, or nowhere.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dirname } from "node:path/posix";
import { inSlices, type Work } from "../../kit/process/slices.ts";
import { type HeldFile, pathAndFolders, type Uncovered } from "./record.ts";
import type { SnapshotStore } from "./store.ts";
import type { FileFacts, Survey } from "./survey.ts";
import { linkKeyOf } from "./vault.ts";

export interface Limits {
  maxFiles: number;
  maxFileMegabytes: number;
  largeCopyMegabytes: number;
  maxTotalMegabytes: number;
}

export const MEGABYTE = 1024 * 1024;
/** Each later snapshot looks at every covered file, and ignored ones are what `git status` gets to skip. */
const MAX_IGNORED_FILES = 20_000;
/** Ignored files beyond these are linked, which is faster and takes no room. */
const IGNORED_COPIES = { files: 5000, bytes: 50 * MEGABYTE };
/** Smaller ones come in thousands, and it is their number that takes the time. */
const COPIED_FROM_BYTES = MEGABYTE;
/** git takes no such name into its index. */
const REFUSED_NAME = /(^|\/)\.git(\/|$)/i;

export interface Placement {
  inTree: string[];
  held: Map<string, HeldFile>;
  /** What this adds to the store. */
  bytes: number;
  /** What it will add once the project no longer has these files. */
  linkedBytes: number;
}

interface Job {
  store: SnapshotStore;
  survey: Survey;
  limits: Limits;
  heldBefore: Map<string, HeldFile>;
  /** Files whose content the store has already. */
  free: ReadonlySet<string>;
  signal?: AbortSignal;
}

type Found = [path: string, facts: FileFacts];

/** Adds what fits nowhere to the survey's uncovered paths. */
export async function place(job: Job): Promise<Placement> {
  const ignored = await dropExcessIgnored(job);
  const placement: Placement = { inTree: [], held: new Map(), bytes: 0, linkedBytes: 0 };
  const rest = await inSlices(sortOut(job, ignored, placement), job.signal);
  const smallestFirst = rest.sort(([, one], [, other]) => one.size - other.size);
  const uncopied = await copyLarge(job, smallestFirst, placement);
  const unlinkable = await inSlices(linkAll(job, uncopied, placement), job.signal);
  for (const [path, facts] of unlinkable) {
    if (await copyToVault(job, [path, facts], placement)) continue;
    job.survey.uncovered.set(path, { path, files: 1, bytes: facts.size, why: "no room" });
  }
  return placement;
}

/** A link does not outlast a change in place, which is how a database changes. Returns the files left over. */
async function copyLarge(job: Job, files: Found[], placement: Placement): Promise<Found[]> {
  const smallest = Math.min(COPIED_FROM_BYTES, job.limits.maxFileMegabytes * MEGABYTE);
  const uncopied: Found[] = [];
  let room = job.limits.largeCopyMegabytes * MEGABYTE;
  for (const file of files) {
    const { size } = file[1];
    if (size >= smallest && size <= room && (await copyToVault(job, file, placement))) room -= size;
    else uncopied.push(file);
  }
  return uncopied;
}

/** Returns the files that cannot be linked. */
function* linkAll({ store }: Job, files: Found[], placement: Placement): Work<Found[]> {
  const unlinkable: Found[] = [];
  for (const [path, facts] of files) {
    yield;
    const key = store.vault.link(join(store.root, path), facts);
    if (!key) {
      unlinkable.push([path, facts]);
      continue;
    }
    placement.held.set(path, { key, mode: facts.mode });
    placement.linkedBytes += facts.size;
  }
  return unlinkable;
}

async function copyToVault(
  { store, limits, signal }: Job,
  [path, facts]: Found,
  placement: Placement,
): Promise<boolean> {
  signal?.throwIfAborted();
  if (placement.bytes + facts.size > limits.maxTotalMegabytes * MEGABYTE) return false;
  const key = linkKeyOf(facts);
  if (!(await store.vault.copy(join(store.root, path), key))) return false;
  placement.held.set(path, { key, mode: facts.mode });
  placement.bytes += facts.size;
  return true;
}

/** Returns the files that are too large or too many for the tree. */
function* sortOut(job: Job, ignored: Set<string>, placement: Placement): Work<Found[]> {
  const { store, survey, limits, heldBefore, free } = job;
  const rest: Found[] = [];
  const ignoredCopies = { files: 0, bytes: 0 };
  const mayCopy = (path: string, { size }: FileFacts): boolean => {
    if (size > limits.maxFileMegabytes * MEGABYTE) return false;
    if (free.has(path)) return true;
    if (placement.bytes + size > limits.maxTotalMegabytes * MEGABYTE) return false;
    if (ignored.has(path)) {
      if (ignoredCopies.files >= IGNORED_COPIES.files || ignoredCopies.bytes + size > IGNORED_COPIES.bytes)
        return false;
      ignoredCopies.files++;
      ignoredCopies.bytes += size;
    }
    placement.bytes += size;
    return true;
  };
  for (const [path, facts] of survey.files) {
    yield;
    const hold = (key: string): unknown => placement.held.set(path, { key, mode: facts.mode });
    const earlier = heldBefore.get(path)?.key;
    if (earlier !== undefined && earlier === linkKeyOf(facts)) {
      hold(earlier);
    } else if (facts.isLink || mayCopy(path, facts)) {
      if (facts.isLink || !REFUSED_NAME.test(path)) placement.inTree.push(path);
      else hold(store.vault.put(readFileSync(join(store.root, path))));
    } else {
      rest.push([path, facts]);
    }
  }
  return rest;
}

/** Gives up the folders with the most new ignored files, until the rest fit. Returns the ignored files that stay. */
async function dropExcessIgnored({ store, survey, heldBefore, signal }: Job): Promise<Set<string>> {
  const fresh = [...survey.added].filter((path) => !heldBefore.has(path));
  const bytes = fresh.reduce((sum, path) => sum + (survey.files.get(path)?.size ?? 0), 0);
  // A few files fit whatever they are, which spares most snapshots a program's start.
  if (fresh.length <= IGNORED_COPIES.files / 10 && bytes <= IGNORED_COPIES.bytes) return new Set();
  const folders = new Set([...new Set(fresh.map(dirname))].flatMap(pathAndFolders));
  folders.delete(".");
  const ignored = await store.ignoredAmong([...fresh, ...[...folders].map((folder) => `${folder}/`)], { signal });
  const outermost = (path: string): string =>
    pathAndFolders(path).findLast((above) => ignored.has(`${above}/`)) ?? dirname(path).replace(/^\.$/, "");
  const groups = Map.groupBy(
    fresh.filter((path) => ignored.has(path)),
    outermost,
  );
  let room = MAX_IGNORED_FILES - heldBefore.size;
  for (const [folder, paths] of [...groups].sort(([, one], [, other]) => one.length - other.length)) {
    room -= paths.length;
    if (room >= 0) continue;
    const entry: Uncovered = { path: folder, files: paths.length, bytes: 0, why: "too many" };
    for (const path of paths) {
      entry.bytes += survey.files.get(path)?.size ?? 0;
      survey.files.delete(path);
      survey.added.delete(path);
    }
    survey.uncovered.set(folder, entry);
  }
  return ignored;
}
