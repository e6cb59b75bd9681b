import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { Files } from "../shell/types.ts";

const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;

export function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function real(path: string, links = 0): string {
  const resolved = kind(path) && attempt(() => realpathSync.native(path));
  if (resolved || dirname(path) === path || path.length > MAX_PATH_LENGTH) return resolved || join(path);
  const parent = real(dirname(path), links);
  const joined = join(parent, basename(path));
  // Writing to a dangling link creates its target.
  const isLink = attempt(() => lstatSync(joined, { throwIfNoEntry: false }))?.isSymbolicLink();
  const target = isLink && links < MAX_LINKS ? attempt(() => readlinkSync(joined)) : undefined;
  return target === undefined ? joined : real(isAbsolute(target) ? target : `${parent}/${target}`, links + 1);
}

function kind(path: string): "file" | "folder" | undefined {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  return stats && (stats.isDirectory() ? "folder" : "file");
}

export const disk: Files = {
  real: (path) => real(path),
  kind,
  list: (folder) => attempt(() => readdirSync(folder)) ?? [],
};
