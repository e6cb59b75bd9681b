// Finds what the sandbox must treat specially.
import { type Dirent, readdirSync, statSync } from "node:fs";
import { attempt } from "../../kit/process/disk.ts";

const MAX_FOLDERS = 500;
const MAX_ENTRIES = 10_000;
/** On the coarsest file systems, two changes this close have the same time. */
const CLOCK_TICK_MS = 2000;
const GENERATED = /^(node_modules|\.git|\.?venv|__pycache__|target|dist|\.next|\.cache)$/;

const listings = new Map<string, { ctimeMs: number; entries: Dirent[] }>();

type Test = (name: string, path: string) => boolean;

/**
 * The paths that pass either test, nearest first, within limits that keep a command's start quick. A folder that
 * passes `whole` is not looked into.
 */
export function findInTree(root: string, { whole, also }: { whole: Test; also: Test }): string[] {
  const found: string[] = [];
  const folders = [root];
  let seen = 0;
  for (const folder of folders) {
    const entries = attempt(() => entriesOf(folder)) ?? [];
    for (const entry of entries) {
      const path = `${folder}/${entry.name}`;
      const isWhole = whole(entry.name, path);
      if (isWhole || also(entry.name, path)) found.push(path);
      const isOpened = !isWhole && entry.isDirectory() && !GENERATED.test(entry.name);
      if (isOpened && folders.length < MAX_FOLDERS) folders.push(path);
    }
    seen += entries.length;
    if (seen > MAX_ENTRIES) break;
  }
  return found;
}

function entriesOf(folder: string): Dirent[] {
  const { ctimeMs } = statSync(folder);
  const known = listings.get(folder);
  if (known?.ctimeMs === ctimeMs) return known.entries;
  const entries = readdirSync(folder, { withFileTypes: true });
  if (listings.size > 4 * MAX_FOLDERS) listings.clear();
  if (Date.now() - ctimeMs > CLOCK_TICK_MS) listings.set(folder, { ctimeMs, entries });
  return entries;
}
