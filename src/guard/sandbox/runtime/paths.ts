// An access plan as the lists of sandbox-runtime, in which a denial of writing beats any leave.
import { join } from "node:path";
import { disk, type Files } from "../../../kit/process/disk.ts";
import { isWithin } from "../../../kit/storage/paths.ts";
import type { AccessPlan, Entry } from "../plan/access-plan.ts";

export interface PathLists {
  allowWrite: string[];
  denyWrite: string[];
  denyRead: string[];
  allowRead: string[];
}

export function pathLists({ entries, writable: given }: AccessPlan, files: Files = disk): PathLists {
  const having = (...accesses: Entry["access"][]): string[] =>
    entries.filter(({ access }) => accesses.includes(access)).map(({ path }) => path);
  const writable = having("write", "scratch");
  const hidden = having("hide");
  const isBelow = (folders: string[], path: string): boolean =>
    folders.some((folder) => folder !== path && isWithin(folder, path));

  // A cache in a read-only folder is given up, so that the folder can be closed whole.
  const needed = writable.filter((path) => given.some((folder) => isWithin(folder, path)));
  /** All of a folder but the way to what must be writable in it. New names along that way stay possible. */
  const closed = (path: string): string[] => {
    if (writable.includes(path)) return [];
    if (!needed.some((inner) => isWithin(path, inner))) return [path];
    const parts = files.entries(path).filter(({ kind }) => kind !== "link");
    return parts.flatMap(({ name }) => closed(join(path, name)));
  };
  const inWritable = having("read", "placeholder", "hide").filter((path) => isBelow(writable, path));
  return {
    allowWrite: writable,
    denyWrite: [...new Set(inWritable.flatMap(closed))],
    denyRead: hidden,
    allowRead: having("read").filter((path) => isBelow(hidden, path)),
  };
}
