import { randomBytes } from "node:crypto";
import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { privateTempDir, tempRoot } from "../storage/paths.ts";

const HOUR_MS = 60 * 60 * 1000;
const KEEP_MS = 72 * HOUR_MS;
let lastSweep = 0;

/** Where output too large for a result is saved. The guard lets the model read it. */
export function spillDir(): string {
  return join(tempRoot(), "output");
}

/** A fresh path in the private output folder. Files there are removed after three days. */
export async function newSpillPath(label: string, extension: string): Promise<string> {
  const folder = privateTempDir("output");
  if (Date.now() - lastSweep > HOUR_MS) {
    lastSweep = Date.now();
    await removeOldFiles(folder);
  }
  const safe = (text: string): string => text.replace(/[^\w.-]+/g, "-").replace(/^[.-]+/, "");
  return join(folder, `${safe(label).slice(0, 60)}-${randomBytes(4).toString("hex")}.${safe(extension)}`);
}

async function removeOldFiles(folder: string): Promise<void> {
  const removeIfOld = async (path: string): Promise<void> => {
    if (Date.now() - (await lstat(path)).mtimeMs > KEEP_MS) await rm(path, { recursive: true });
  };
  // Another Pi may be sweeping the same folder.
  await Promise.allSettled((await readdir(folder)).map((name) => removeIfOld(join(folder, name))));
}
