import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";

/** The bytes in a file, or in the files below a folder. What vanishes meanwhile counts as nothing. */
export async function sizeOf(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => undefined);
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  const names = await readdir(path).catch(() => []);
  const sizes = await Promise.all(names.map((name) => sizeOf(join(path, name))));
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Removes a folder's oldest entries, among those named `prefix…`, until the rest fit. The newest always stays. */
export async function trimCache(folder: string, maxBytes: number, prefix = ""): Promise<void> {
  const paths = (await readdir(folder)).filter((name) => name.startsWith(prefix)).map((name) => join(folder, name));
  const entries = await Promise.all(
    paths.map(async (path) => ({ path, time: (await lstat(path).catch(() => undefined))?.mtimeMs ?? 0 })),
  );
  let total = 0;
  for (const [index, { path }] of entries.sort((a, b) => b.time - a.time).entries()) {
    if (total <= maxBytes) total += await sizeOf(path);
    if (index > 0 && total > maxBytes) await rm(path, { recursive: true, force: true });
  }
}
