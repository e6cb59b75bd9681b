// The file system as the analysis of a command and the guard's policy see it. No question to it throws.
import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";

const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;

export interface Entry {
  name: string;
  kind: "file" | "folder" | "link";
}

export interface Files {
  /** A path from a command or a rule, in the spelling that the other methods take: with slashes. */
  spell(path: string): string;
  /** With every link resolved, whether or not the path exists. */
  real(path: string): string;
  kind(path: string): "file" | "folder" | undefined;
  list(folder: string): string[];
  entries(folder: string): Entry[];
  /** Up to `length` bytes from `start`. Undefined unless it is a regular, readable file. */
  bytes(path: string, start: number, length: number): Buffer | undefined;
  /** The same files for one decision, in which nothing is looked up twice. */
  remembering(): Files;
}

export function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function succeeds(work: () => void): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

class Disk implements Files {
  readonly #realPaths: Map<string, string> | undefined;

  constructor(realPaths?: Map<string, string>) {
    this.#realPaths = realPaths;
  }

  spell(path: string): string {
    return path;
  }

  real(path: string, links = 0): string {
    const real = this.#realPaths?.get(path) ?? this.#resolve(path, links);
    this.#realPaths?.set(path, real);
    return real;
  }

  kind(path: string): "file" | "folder" | undefined {
    const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
    return stats && (stats.isDirectory() ? "folder" : "file");
  }

  list(folder: string): string[] {
    return attempt(() => readdirSync(folder)) ?? [];
  }

  entries(folder: string): Entry[] {
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    return entries.map((entry): Entry => {
      if (entry.isSymbolicLink()) return { name: entry.name, kind: "link" };
      return { name: entry.name, kind: entry.isDirectory() ? "folder" : "file" };
    });
  }

  bytes(path: string, start: number, length: number): Buffer | undefined {
    const stats = attempt(() => statSync(path));
    const descriptor = stats?.isFile() ? attempt(() => openSync(path, "r")) : undefined;
    if (!stats || descriptor === undefined) return undefined;
    // A file under /proc has text, but no size.
    const left = stats.size === 0 ? length : stats.size - start;
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, left)));
    const count = attempt(() => readSync(descriptor, buffer, 0, buffer.length, start));
    closeSync(descriptor);
    return count === undefined ? undefined : buffer.subarray(0, count);
  }

  remembering(): Files {
    return new Disk(new Map());
  }

  #resolve(path: string, links: number): string {
    const resolved = this.kind(path) && attempt(() => realpathSync.native(path));
    if (resolved) return resolved;
    if (dirname(path) === path || path.length > MAX_PATH_LENGTH) return join(path);
    const parent = this.real(dirname(path), links);
    const joined = join(parent, basename(path));
    // Writing to a dangling link creates its target.
    const isLink = attempt(() => lstatSync(joined, { throwIfNoEntry: false }))?.isSymbolicLink();
    const target = isLink && links < MAX_LINKS ? attempt(() => readlinkSync(joined)) : undefined;
    if (target === undefined) return joined;
    return this.real(isAbsolute(target) ? target : `${parent}/${target}`, links + 1);
  }
}

export const disk: Files = new Disk();

/** For reading a command by its text alone. */
export const NO_FILES: Files = {
  spell: (path) => path,
  real: (path) => path,
  kind: () => undefined,
  list: () => [],
  entries: () => [],
  bytes: () => undefined,
  remembering: () => NO_FILES,
};
