import { statSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { errorCode, errorMessage } from "../../kit/output/text.ts";

const SKIPPED = ["node_modules", "dist", "build", "target", "vendor", "venv", "__pycache__", "coverage"];
const MAX_ENTRIES = 100_000;
const MAX_SOURCE_BYTES = 5 * 1024 * 1024;

export interface Scan {
  /** Each file's change time and size. */
  stamps: Map<string, string>;
  /** False if the folder was too large to see whole. */
  isComplete: boolean;
}

/** The wanted files below a folder, leaving out hidden, installed and built ones. */
export async function scanSources(
  root: string,
  wants: (path: string) => boolean,
  skip: readonly string[] = [],
): Promise<Scan> {
  const stamps = new Map<string, string>();
  const folders = [root];
  let seen = 0;
  for (const folder of folders) {
    if (seen > MAX_ENTRIES) return { stamps, isComplete: false };
    // A folder may vanish, or be closed to us, while the rest is still worth seeing.
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    seen += entries.length;
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) {
        if (!entry.name.startsWith(".") && !SKIPPED.includes(entry.name) && !skip.includes(entry.name))
          folders.push(path);
      } else if (entry.isFile() && wants(path)) {
        const stats = statSync(path, { throwIfNoEntry: false });
        if (stats) stamps.set(path, `${stats.ctimeMs} ${stats.size}`);
      }
    }
  }
  return { stamps, isComplete: true };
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
