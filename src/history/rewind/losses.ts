// What no snapshot can bring back: found before a call that plainly destroys it, and after one that did so unseen.
import { lstatSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { formatSize } from "@earendil-works/pi-coding-agent";
import { plural } from "../../kit/output/text.ts";
import { attempt, disk } from "../../kit/process/disk.ts";
import type { Work } from "../../kit/process/slices.ts";
import { identityOf } from "../../kit/storage/edits.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { MEGABYTE } from "../snapshots/placement.ts";
import { type HeldFile, type Snapshot, type Uncovered, within } from "../snapshots/record.ts";
import { readRepository } from "../snapshots/repositories.ts";
import type { SnapshotStore } from "../snapshots/store.ts";
import { isLinkKey, sizeOfLink } from "../snapshots/vault.ts";
import type { PlainChange } from "./plain-changes.ts";
import type { RewindSettings } from "./recorder.ts";

export type Loss = Pick<Uncovered, "path" | "files" | "bytes">;

const MAX_NAMED = 5;

/** Such as `3 files, 2.1 GB (data/a.bin, …)`. */
export function describeLosses(losses: Loss[]): string {
  const files = losses.reduce((sum, loss) => sum + loss.files, 0);
  const bytes = losses.reduce((sum, loss) => sum + loss.bytes, 0);
  const size = bytes >= 1024 * MEGABYTE ? `${(bytes / 1024 / MEGABYTE).toFixed(1)} GB` : formatSize(bytes);
  const names = losses.slice(0, MAX_NAMED).map(({ path }) => path || ".");
  const more = losses.length > MAX_NAMED ? ", …" : "";
  return `${plural(files, "file")}${bytes > 0 ? `, ${size}` : ""} (${names.join(", ")}${more})`;
}

/** Watches over one stretch of work, from the snapshot at its start. */
export class LossWatch {
  readonly #store: SnapshotStore;
  readonly #settings: RewindSettings;
  /** Linked files, each until it has been lost. */
  readonly #linked: Map<string, HeldFile>;
  /** What has no copy, each with how it looked, until it has been lost. */
  readonly #uncovered = new Map<Loss, string | undefined>();

  readonly #growing: Set<string>;

  /** `growing` are the files that have been seen to grow in this session. A live log is told of only once. */
  constructor(store: SnapshotStore, snapshot: Snapshot, settings: RewindSettings, growing: Set<string>) {
    this.#growing = growing;
    this.#store = store;
    this.#settings = settings;
    this.#linked = new Map(snapshot.held.filter(([, { key }]) => isLinkKey(key)));
    const objects = snapshot.repositories.flatMap(([folder, key]): Loss[] => {
      const bytes = readRepository(store, key)?.missedBytes ?? 0;
      return bytes > 0 ? [{ path: this.#routeTo(join(folder, "objects")), files: 1, bytes }] : [];
    });
    for (const loss of [...snapshot.uncovered, ...objects]) this.#uncovered.set(loss, this.#looks(loss));
  }

  /** Copies each linked file that is about to change in place. Returns what the call would lose all the same. */
  async protect(changes: PlainChange[]): Promise<Loss[]> {
    if (this.#linked.size === 0 && this.#uncovered.size === 0) return [];
    const routes = (how: PlainChange["how"]): string[] =>
      changes.filter((change) => change.how === how).map(({ path }) => this.#routeTo(path));
    const removed = routes("removes");
    const overwritten = [...routes("overwrites"), ...this.#linked.keys().filter(within(routes("fills")))];
    const uncopied = await this.#unlink([...overwritten, ...routes("adds")]);
    const isRemoved = within(removed);
    const linked = [...this.#linked].filter(([path]) => isRemoved(path)).map(([path, file]) => lossOf(path, file));
    // So much would push itself out of the store within a few turns.
    const overflows = linked.reduce((sum, { bytes }) => sum + bytes, 0) > this.#settings.maxStoreMegabytes * MEGABYTE;
    const uncovered = [...this.#uncovered.keys()].flatMap((loss) => {
      if (isRemoved(loss.path) || (loss.files === 1 && overwritten.includes(loss.path))) return [loss];
      const isInside = within([loss.path]);
      const files = overwritten.filter((path) => disk.kind(this.#absolute(path)) === "file");
      return [...removed, ...files].filter(isInside).flatMap((path) => this.#lossAt(path));
    });
    return [...uncopied.filter(({ path }) => overwritten.includes(path)), ...(overflows ? linked : []), ...uncovered];
  }

  /** What has been lost since the last look. */
  *newLosses(): Work<Loss[]> {
    const losses: Loss[] = [];
    for (const [path, file] of this.#linked) {
      yield;
      if (this.#store.vault.isIntact(file.key)) continue;
      this.#linked.delete(path);
      const hasGrown = (attempt(() => lstatSync(this.#absolute(path)).size) ?? 0) > sizeOfLink(file.key);
      if (!hasGrown || !this.#growing.has(path)) losses.push(lossOf(path, file));
      if (hasGrown) this.#growing.add(path);
    }
    for (const [loss, before] of this.#uncovered) {
      yield;
      if (!this.#hasShrunk(loss, before)) continue;
      this.#uncovered.delete(loss);
      losses.push(loss);
    }
    return losses;
  }

  /** Returns those for which there is no room. */
  async #unlink(paths: string[]): Promise<Loss[]> {
    const { vault } = this.#store;
    const uncopied: Loss[] = [];
    let room = this.#settings.maxTotalMegabytes * MEGABYTE;
    for (const path of new Set(paths)) {
      const file = this.#linked.get(path);
      const stats = file && attempt(() => lstatSync(this.#absolute(path)));
      if (!file || !stats || !vault.sharesDataWith(file.key, stats) || !vault.isIntact(file.key)) continue;
      const isCopied = stats.size <= room && (await vault.copy(this.#absolute(path), file.key));
      if (isCopied) room -= stats.size;
      else uncopied.push(lossOf(path, file));
    }
    return uncopied;
  }

  /** For a folder, how many entries it has: going through all below it is what there was no time for. */
  #looks({ path }: Loss): string | undefined {
    const file = this.#absolute(path);
    const identity = attempt(() => identityOf(file));
    return identity === "folder" ? `folder ${disk.list(file).length}` : identity;
  }

  #hasShrunk(loss: Loss, before: string | undefined): boolean {
    const now = this.#looks(loss);
    const entries = (looks: string | undefined): number => Number(/^folder (\d+)/.exec(looks ?? "")?.[1] ?? -1);
    return before?.startsWith("folder") ? entries(now) < entries(before) : now !== before;
  }

  #lossAt(path: string): Loss[] {
    const stats = attempt(() => lstatSync(this.#absolute(path)));
    if (!stats) return [];
    return [
      {
        path,
        files: stats.isDirectory() ? disk.list(this.#absolute(path)).length : 1,
        bytes: stats.isFile() ? stats.size : 0,
      },
    ];
  }

  #absolute(path: string): string {
    return join(this.#store.root, path);
  }

  /** A folder that holds the whole project counts as its root. */
  #routeTo(path: string): string {
    return isWithin(path, this.#store.root) ? "" : relative(this.#store.root, path).replaceAll(sep, "/");
  }
}

function lossOf(path: string, { key }: HeldFile): Loss {
  return { path, files: 1, bytes: sizeOfLink(key) };
}
