// Looks at the files that a snapshot has to take in anew.
import { accessSync, constants, type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { basename, dirname } from "node:path/posix";
import { attempt, succeeds } from "../../kit/process/disk.ts";
import { inSlices, type Work } from "../../kit/process/slices.ts";
import { isGenerated } from "../../kit/storage/generated.ts";
import { STAGE_PREFIX } from "../../kit/storage/transaction.ts";
import { pathAndFolders, type Uncovered } from "./record.ts";
import type { SnapshotStore } from "./store.ts";

/** Of a file's status, what a snapshot needs. A whole `Stats` for each of 200,000 files is too much to hold. */
export type FileFacts = Pick<Stats, "ino" | "size" | "mode" | "mtimeMs" | "ctimeMs"> & { isLink: boolean };

export class Survey {
  readonly files = new Map<string, FileFacts>();
  /** Of the paths that were asked for, those that are no file any more. */
  readonly gone: string[] = [];
  readonly emptyFolders: string[] = [];
  /** Absolute. */
  readonly repositories = new Set<string>();
  readonly generated: Set<string>;
  readonly uncovered: Map<string, Uncovered>;
  /** The files that the store's index does not have. */
  readonly added = new Set<string>();
  readonly #store: SnapshotStore;
  readonly #maxFiles: number;
  readonly #isRealFolder = new Map<string, boolean>([[".", true]]);
  /** Folders that are generated if they are ignored, and what waits for that answer. */
  readonly #inDoubt = new Map<string, string[]>();
  readonly #ordinary = new Set<string>(["."]);

  /** What was found generated or uncovered before is not looked into again. */
  constructor(store: SnapshotStore, maxFiles: number, known: { generated: string[]; uncovered: Uncovered[] }) {
    this.#store = store;
    this.#maxFiles = maxFiles;
    const isThere = (path: string): boolean => this.#statsOf(path) !== undefined;
    this.generated = new Set(known.generated.filter(isThere));
    this.uncovered = new Map(known.uncovered.filter(({ path }) => isThere(path)).map((entry) => [entry.path, entry]));
  }

  /** Paths that are covered wherever they lie: those in the index, and those that git tracks. */
  *lookAtKnown(paths: Iterable<string>): Work<string[]> {
    const folders: string[] = [];
    for (const path of paths) {
      yield;
      const stats = this.#hasRealFolder(dirname(path)) ? this.#statsOf(path) : undefined;
      if (stats?.isDirectory()) folders.push(path);
      if (!stats || !this.#take(path, stats)) this.gone.push(path);
    }
    return folders;
  }

  /** Files and whole folders that are new to the store. */
  async lookAtNew(entries: string[], signal?: AbortSignal): Promise<void> {
    for (let waiting = entries; waiting.length > 0; ) {
      await inSlices(this.#lookAtAll(waiting), signal);
      const doubts = [...this.#inDoubt];
      this.#inDoubt.clear();
      const ignored = await this.#store.ignoredAmong(
        doubts.map(([folder]) => `${folder}/`),
        { signal },
      );
      for (const [folder] of doubts) (ignored.has(`${folder}/`) ? this.generated : this.#ordinary).add(folder);
      waiting = doubts.flatMap(([folder, held]) => (this.#ordinary.has(folder) ? held : []));
    }
  }

  /** git lists no `.git`, so the folders that it went through are asked one by one. */
  *lookForRepositories(folders: Iterable<string>): Work<void> {
    for (const folder of folders) {
      yield;
      const path = folder === "." ? ".git" : `${folder}/.git`;
      const stats = this.#hasRealFolder(folder) ? this.#statsOf(path) : undefined;
      if (stats) this.#noteGitEntry(path, stats);
    }
  }

  /** The folders that hold a path which was looked at. */
  get foldersSeen(): string[] {
    return [...this.#isRealFolder.keys()];
  }

  *#lookAtAll(entries: string[]): Work<void> {
    for (const entry of entries) {
      yield;
      if (this.files.has(entry) || this.#isPassedOver(dirname(entry), entry)) continue;
      const stats = this.#statsOf(entry);
      if (stats?.isDirectory()) yield* this.#walk(entry);
      else this.#takeNew(entry, stats);
    }
  }

  *#walk(top: string): Work<void> {
    const found: string[] = [];
    const folders = [top];
    for (const folder of folders) {
      if (this.#isPassedOver(folder, folder)) continue;
      const entries = attempt(() => readdirSync(this.#absolute(folder), { withFileTypes: true }));
      if (!entries) this.#leaveUnreadable(folder, 0);
      if (entries?.length === 0) this.emptyFolders.push(folder);
      for (const entry of entries ?? []) {
        yield;
        const path = `${folder}/${entry.name}`;
        if (entry.name === ".git") this.#noteGitEntry(path, entry);
        else (entry.isDirectory() ? folders : found).push(path);
      }
      if (found.length + folders.length > 2 * this.#maxFiles || found.length > this.#maxFiles) {
        this.uncovered.set(top, { path: top, files: found.length, bytes: 0, why: "too many" });
        return;
      }
    }
    for (const path of found) {
      yield;
      if (!this.files.has(path)) this.#takeNew(path, this.#statsOf(path));
    }
  }

  #noteGitEntry(path: string, entry: Dirent | Stats): void {
    if (entry.isDirectory()) this.repositories.add(this.#absolute(path));
    else if (entry.isFile()) this.#takeNew(path, this.#statsOf(path));
  }

  /** `entry` is looked at again if a doubt about `folder`, or one above it, turns out in its favour. */
  #isPassedOver(folder: string, entry: string): boolean {
    if (basename(entry).startsWith(STAGE_PREFIX)) return true;
    if (this.uncovered.has("") && folder === ".") return true;
    for (const above of pathAndFolders(folder).reverse()) {
      if (this.generated.has(above) || this.uncovered.has(above) || above === this.#store.ownFolder) return true;
      if (this.#ordinary.has(above)) continue;
      const answer = this.#inDoubt.has(above) ? "if ignored" : isGenerated(this.#absolute(above));
      if (answer === "no") {
        this.#ordinary.add(above);
        continue;
      }
      if (answer === "yes") this.generated.add(above);
      else this.#wait(above, entry);
      return true;
    }
    return false;
  }

  #wait(folder: string, entry: string): void {
    const waiting = this.#inDoubt.get(folder) ?? [];
    waiting.push(entry);
    this.#inDoubt.set(folder, waiting);
  }

  #takeNew(path: string, stats: Stats | undefined): void {
    // A name that is not UTF-8 cannot be opened by its text.
    if (!stats && path.includes("\uFFFD")) this.#leaveUnreadable(path, 0);
    if (stats && this.#take(path, stats)) this.added.add(path);
  }

  #take(path: string, stats: Stats): boolean {
    const isLink = stats.isSymbolicLink();
    if (!isLink && !stats.isFile()) return false;
    if (!isLink && !this.#isReadable(path, stats)) {
      this.#leaveUnreadable(path, stats.size);
      return false;
    }
    const { ino, size, mtimeMs, ctimeMs } = stats;
    this.files.set(path, { ino, size, mtimeMs, ctimeMs, isLink, mode: stats.mode & 0o7777 });
    return true;
  }

  #isReadable(path: string, { uid, mode }: Stats): boolean {
    if (uid === process.getuid?.() && mode & 0o400) return true;
    return succeeds(() => accessSync(this.#absolute(path), constants.R_OK));
  }

  #leaveUnreadable(path: string, bytes: number): void {
    this.uncovered.set(path, { path, files: 1, bytes, why: "unreadable" });
  }

  /** Whether there is no link or file on the way to it. */
  #hasRealFolder(folder: string): boolean {
    let isReal = this.#isRealFolder.get(folder);
    if (isReal === undefined) {
      isReal = this.#hasRealFolder(dirname(folder)) && (this.#statsOf(folder)?.isDirectory() ?? false);
      this.#isRealFolder.set(folder, isReal);
    }
    return isReal;
  }

  #statsOf(path: string): Stats | undefined {
    return attempt(() => lstatSync(this.#absolute(path), { throwIfNoEntry: false }));
  }

  #absolute(path: string): string {
    return `${this.#store.root}/${path}`;
  }
}
