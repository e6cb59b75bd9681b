import { statSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { errorCode, errorMessage } from "../../kit/output/text.ts";

const BUILT = ["dist", "build"];
/** Below these, a folder named `build` is a package like any other. */
const SOURCE_PARENTS = ["src", "packages", "internal", "pkg", "cmd"];
const SKIPPED = ["node_modules", "venv", "__pycache__"];
/** Tools make these at the top of a project. Anywhere else they are ordinary names. */
const SKIPPED_AT_TOP = ["target", "vendor", "coverage"];
const PROJECT_FILE = /^(\.git|(package|composer)\.json|(Cargo|pyproject)\.toml|go\.mod|pom\.xml|build\.sbt|Gemfile)$/;
const MAX_ENTRIES = 100_000;
const MAX_SOURCE_BYTES = 5 * 1024 * 1024;

export interface Scan {
  /** Each file's change time and size. */
  stamps: Map<string, string>;
  /** False if the folder was too large to see whole. */
  isComplete: boolean;
}

export interface ScanOptions {
  skip?: readonly string[];
  /** The files wanted from folders of built output, which are otherwise left out. */
  wantsBuilt?: (path: string) => boolean;
}

/** The wanted files below the folders, leaving out hidden, installed and built ones. The first folder is seen first. */
export async function scanSources(
  roots: readonly string[],
  wants: (path: string) => boolean,
  { skip = [], wantsBuilt }: ScanOptions = {},
): Promise<Scan> {
  const stamps = new Map<string, string>();
  const walks = [...new Set(roots)].map((root) => ({ root, accepts: wants }));
  const skipped = [...SKIPPED, ...skip];
  let seen = 0;
  for (const { root, accepts } of walks) {
    const folders = [root];
    for (const folder of folders) {
      if (seen > MAX_ENTRIES) return { stamps, isComplete: false };
      // A folder may vanish, or be closed to us, while the rest is still worth seeing.
      const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
      seen += entries.length;
      const isTop = folder === root || entries.some(({ name }) => PROJECT_FILE.test(name));
      for (const entry of entries) {
        const path = join(folder, entry.name);
        if (entry.isFile() && accepts(path)) {
          const stamp = stampOf(path);
          if (stamp) stamps.set(path, stamp);
        }
        if (!entry.isDirectory() || entry.name.startsWith(".") || skipped.includes(entry.name)) continue;
        if (roots.includes(path) || (isTop && SKIPPED_AT_TOP.includes(entry.name))) continue;
        if (!isBuiltFolder(entry.name, basename(folder))) folders.push(path);
        else if (wantsBuilt) walks.push({ root: path, accepts: wantsBuilt });
      }
    }
  }
  return { stamps, isComplete: true };
}

export function isBuiltFolder(name: string, parentName = ""): boolean {
  return BUILT.includes(name) && !SOURCE_PARENTS.includes(parentName);
}

/** Starts with the time of the file's last change. Undefined if there is no such file. */
export function stampOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ctimeMs} ${stats.size}`;
}

export interface Source {
  /** Without the byte order mark, which editors do not count either. */
  text: string;
  bom: string;
}

export async function readSource(path: string): Promise<Source> {
  try {
    if ((await stat(path)).size > MAX_SOURCE_BYTES) throw new Error("it is larger than 5 MB");
    const whole = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await readFile(path));
    const bom = whole.startsWith("\ufeff") ? "\ufeff" : "";
    return { text: whole.slice(bom.length), bom };
  } catch (error) {
    const known: Record<string, string> = {
      ENOENT: "there is no such file",
      EISDIR: "it is a folder",
      ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text",
    };
    throw new Error(`Cannot read ${path}: ${known[errorCode(error) ?? ""] ?? errorMessage(error)}.`);
  }
}
