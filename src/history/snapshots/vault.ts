// Keeps what git's tree cannot or should not: large files, and a repository's own. A small file is copied, and named
// by its content. A large one is named by its status. It is a copy, or a second name for the same data, which outlasts
// deleting or replacing the first.
import { createHash } from "node:crypto";
import {
  constants,
  copyFileSync,
  linkSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  utimesSync,
} from "node:fs";
import { copyFile, link, rename, stat, truncate, utimes } from "node:fs/promises";
import { join } from "node:path";
import { attempt, succeeds } from "../../kit/process/disk.ts";
import { writeWhole } from "./record.ts";

type LinkFacts = Pick<Stats, "ino" | "size" | "mtimeMs">;

const LINK_KEY = /^link-\d+-(\d+)-(-?\d+)$/;

export function isLinkKey(key: string): boolean {
  return LINK_KEY.test(key);
}

export function linkKeyOf({ ino, size, mtimeMs }: LinkFacts): string {
  return `link-${BigInt(ino)}-${size}-${Math.floor(mtimeMs)}`;
}

export function sizeOfLink(key: string): number {
  return Number(LINK_KEY.exec(key)?.[1] ?? 0);
}

export class Vault {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  path(key: string): string {
    return join(this.folder, key);
  }

  put(content: string | Buffer): string {
    const key = contentKey(content);
    if (statSync(this.path(key), { throwIfNoEntry: false })?.size !== Buffer.byteLength(content)) {
      writeWhole(this.path(key), content);
    }
    return key;
  }

  /** Undefined if it is missing or damaged. */
  text(key: string): string | undefined {
    return this.isIntact(key) ? readFileSync(this.path(key), "utf8") : undefined;
  }

  /** Costs no room. Undefined where the store is on another disk, or that disk has no links. */
  link(file: string, stats: LinkFacts): string | undefined {
    const key = linkKeyOf(stats);
    if (this.isIntact(key)) return key;
    const kept = this.path(key);
    rmSync(kept, { force: true });
    // A clone, where the disk has them, also outlasts a change in place.
    const isCloned = succeeds(() => {
      copyFileSync(file, `${kept}.new`, constants.COPYFILE_FICLONE_FORCE);
      utimesSync(`${kept}.new`, timeOf(key), timeOf(key));
      renameSync(`${kept}.new`, kept);
    });
    if (!isCloned) succeeds(() => linkSync(file, kept));
    return this.isIntact(key) ? key : undefined;
  }

  /** A real copy under a link's key. False if there is no room, or the file has shrunk since the key was made. */
  async copy(file: string, key: string): Promise<boolean> {
    const draft = `${this.path(key)}.new`;
    try {
      await copyFile(file, draft, constants.COPYFILE_FICLONE);
      const { size } = await stat(draft);
      if (size < sizeOfLink(key)) return false;
      // A log may have grown meanwhile.
      if (size > sizeOfLink(key)) await truncate(draft, sizeOfLink(key));
      await utimes(draft, timeOf(key), timeOf(key));
      await rename(draft, this.path(key));
      return true;
    } catch {
      return false;
    } finally {
      rmSync(draft, { force: true });
    }
  }

  /** Whether a change in place to this file would change what is kept too. */
  sharesDataWith(key: string, stats: Stats): boolean {
    return statSync(this.path(key), { throwIfNoEntry: false })?.ino === stats.ino;
  }

  isIntact(key: string): boolean {
    const [, size, time] = LINK_KEY.exec(key) ?? [];
    if (size === undefined) return attempt(() => contentKey(readFileSync(this.path(key)))) === key;
    const stats = statSync(this.path(key), { throwIfNoEntry: false });
    return stats?.size === Number(size) && Math.floor(stats.mtimeMs) === Number(time);
  }

  /** Makes `destination` a file with the kept content, which shares its data with no other file of the project. */
  async place(key: string, destination: string): Promise<void> {
    const kept = this.path(key);
    const stats = statSync(kept);
    // What was a link may be one again. A real copy stays one.
    if (stats.nlink === 1 && linkKeyOf(stats) === key) {
      const isLinked = await link(kept, destination).then(
        () => true,
        () => false,
      );
      if (isLinked) return;
    }
    await copyFile(kept, destination, constants.COPYFILE_FICLONE);
  }
}

function contentKey(content: string | Buffer): string {
  return createHash("sha1").update(content).digest("hex");
}

/** In seconds, and in the middle of its millisecond, so that rounding keeps it there. */
function timeOf(key: string): Date | number {
  const milliseconds = Number(LINK_KEY.exec(key)?.[2]);
  return milliseconds < 0 ? new Date(milliseconds) : (milliseconds + 0.5) / 1000;
}
