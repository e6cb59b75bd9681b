// What going back to a snapshot would change, and whose work each change is.
import { basename, join, relative } from "node:path";
import { identityOf } from "../../kit/storage/edits.ts";
import { startAfresh, unreadableAmong } from "./damage.ts";
import { type Content, changesBetween, type FileChange, outOfSight } from "./file-changes.ts";
import { type GitChange, RepositoryRewind } from "./git-changes.ts";
import { hasSnapshot, readSnapshot, type Snapshot, within } from "./record.ts";
import { type RepositoryState, readRepository } from "./repositories.ts";
import type { Snapshotter } from "./snapshotter.ts";
import type { SnapshotStore } from "./store.ts";

/** Two snapshots, the earlier first. */
export type Span = [from: string, to: string];

export interface Difference {
  now: string;
  target: string;
  files: FileChange[];
  /** Empty ones that are gone. */
  folders: string[];
  git: GitChange[];
  /** The files that cannot go back, each with the reason. */
  left: Map<string, string>;
}

/** Takes a snapshot and compares it. Call it within `store.exclusively`. */
export async function compareWithNow(snapshotter: Snapshotter, target: string): Promise<Difference> {
  const { store } = snapshotter;
  const wanted = readSnapshot(store, target);
  let now = await snapshotter.take();
  let files = await changesBetween(store, readSnapshot(store, now), wanted).catch(() => undefined);
  let unreadable = files && (await unreadableAmong(store, blobsIn(files)));
  if (!files || !unreadable || unreadable.size > 0) {
    // What is about to be replaced must have a good copy, and a file may still hold what the store has lost.
    startAfresh(store);
    now = await snapshotter.take();
    files = await changesBetween(store, readSnapshot(store, now), wanted);
    unreadable = await unreadableAmong(store, blobsIn(files));
  }
  const present = readSnapshot(store, now);
  const left = whatCannotGoBack(store, files, present, unreadable);
  const git: GitChange[] = [];
  for (const repository of repositoryPairs(store, present, wanted)) git.push(...(await repository.changes()));
  const unseen = await outOfSight(
    store,
    wanted,
    files.flatMap(({ path, to }) => (to ? [] : [path])),
  );
  for (const path of unseen) left.delete(path);
  return {
    now,
    target,
    files: files.filter(({ path }) => !left.has(path) && !unseen.has(path)),
    folders: wanted.emptyFolders.filter((folder) => identityOf(join(store.root, folder)) !== "folder"),
    git,
    left: new Map([...left, ...neverCopied(store, wanted), ...newRepositories(store, present, wanted)]),
  };
}

function blobsIn(files: FileChange[]): string[] {
  return files.flatMap(({ from, to }) =>
    [from, to].flatMap((content) => (content?.place === "tree" ? [content.id] : [])),
  );
}

function whatCannotGoBack(
  store: SnapshotStore,
  files: FileChange[],
  present: Snapshot,
  unreadable: Set<string>,
): Map<string, string> {
  const isUncovered = within(present.uncovered.map(({ path }) => path));
  const isLost = (content: Content | undefined): boolean => {
    if (!content) return false;
    return content.place === "tree" ? unreadable.has(content.id) : !store.vault.isIntact(content.id);
  };
  const left = new Map<string, string>();
  for (const { path, from, to } of files) {
    const hasNoCopy = isLost(from) || (!from && isUncovered(path) && identityOf(join(store.root, path)) !== undefined);
    if (path.includes("\uFFFD")) left.set(path, "has a name that is not UTF-8");
    else if (hasNoCopy) left.set(path, "has no copy as it is now, so it is not replaced");
    else if (isLost(to) && to?.place === "tree") left.set(path, "has a damaged copy in the store");
    else if (isLost(to)) left.set(path, "was changed in place, and was too large to have a copy");
  }
  return left;
}

function neverCopied({ root }: SnapshotStore, { uncovered }: Snapshot): [string, string][] {
  const gone = uncovered.filter(({ path }) => !path.includes("\uFFFD") && identityOf(join(root, path)) === undefined);
  return gone.map(({ path }) => [path, "is gone, and had no copy"]);
}

/** No rewind removes a whole repository, since it may hold commits that exist nowhere else. */
function newRepositories(store: SnapshotStore, now: Snapshot, target: Snapshot): [string, string][] {
  if (target.version === 1) return [];
  const known = new Map(target.repositories);
  const made = now.repositories.filter(([folder]) => !known.has(folder) && basename(folder) === ".git");
  const staying = made.filter(([, key]) => !isEmptied(readRepository(store, key)));
  return staying.map(([folder]) => [
    relative(store.root, folder),
    "is a repository made since; delete it yourself if it is to go",
  ]);
}

/** Only folders are left of it, and those give way to a file. */
function isEmptied(state: RepositoryState | undefined): boolean {
  if (!state) return false;
  return Object.keys(state.files).length === 0 && Object.keys(state.objects).length === 0;
}

function repositoryPairs(store: SnapshotStore, now: Snapshot, target: Snapshot): RepositoryRewind[] {
  const present = new Map(now.repositories);
  return target.repositories.flatMap(([folder, key]) => {
    const nowKey = present.get(folder);
    if (nowKey === key) return [];
    const wanted = readRepository(store, key);
    if (!wanted) throw new Error(`The snapshot's record of ${folder} is damaged. Choose another prompt.`);
    return new RepositoryRewind(store, {
      folder,
      target: wanted,
      now: nowKey ? readRepository(store, nowKey) : undefined,
    });
  });
}

/** The paths, and the names of git's things, that differ between two snapshots. Undefined if one has been pruned. */
export async function namesChanged(store: SnapshotStore, [fromId, toId]: Span): Promise<string[] | undefined> {
  if (fromId === toId) return [];
  if (!hasSnapshot(store, fromId) || !hasSnapshot(store, toId)) return undefined;
  const from = readSnapshot(store, fromId);
  const to = readSnapshot(store, toId);
  const files = (await changesBetween(store, from, to)).map(({ path }) => path);
  const folders = new Set(from.emptyFolders).difference(new Set(to.emptyFolders));
  const git: string[][] = [];
  for (const repository of repositoryPairs(store, to, from)) git.push(await repository.differences());
  return [...files, ...folders, ...git.flat()];
}

export function namesIn({ files, folders, git }: Difference): string[] {
  return [...files.map(({ path }) => path), ...folders, ...git.map(({ name }) => name)];
}
