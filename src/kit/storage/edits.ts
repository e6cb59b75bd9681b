// One change of a transaction, and whether it can be made without losing anything.
import { accessSync, constants, lstatSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "../output/text.ts";

/** `path` is absolute, with no link on the way to it. `expected` is its {@link identityOf} when it was copied. */
export type Edit =
  | { action: "put"; path: string; source: string; expected: string | undefined }
  | { action: "remove"; path: string; expected: string | undefined }
  | { action: "folder"; path: string };

/** Changes whenever a file or link does. Undefined where there is nothing. */
export function identityOf(path: string): string | undefined {
  try {
    const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
    if (!stats) return undefined;
    return stats.isDirectory() ? "folder" : `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.mode}`;
  } catch (error) {
    if (errorCode(error) === "ENOTDIR" || errorCode(error) === "ELOOP") return undefined;
    throw error;
  }
}

/** Why the edit cannot be made, as the end of a sentence about its path. `removed` are files that go before it. */
export function obstacleTo(edit: Edit, removed: ReadonlySet<string> = new Set()): string | undefined {
  const { path } = edit;
  const blocker = firstNonFolder(dirname(path));
  if (blocker !== undefined && identityOf(blocker) !== undefined) {
    return removed.has(blocker) ? undefined : `lies below ${blocker}, which is not a folder`;
  }
  const parent = blocker === undefined ? dirname(path) : dirname(blocker);
  if (!isWritable(parent)) return `lies in ${parent}, which is read-only`;
  const found = removed.has(path) && edit.action !== "remove" ? undefined : identityOf(path);
  if (edit.action === "folder") return found === undefined || found === "folder" ? undefined : "is not a folder";
  if (found === "folder" && edit.action === "put") {
    const inside = firstFileIn(path, removed);
    return inside && `is a folder that holds ${inside}`;
  }
  return found === edit.expected ? undefined : "has changed meanwhile";
}

/** The outermost name on the way to `folder` that is missing, a file or a link. */
function firstNonFolder(folder: string): string | undefined {
  const parent = dirname(folder);
  if (parent === folder) return undefined;
  if (identityOf(folder) === "folder" && realpathSync.native(folder) === folder) return undefined;
  return firstNonFolder(parent) ?? (identityOf(folder) === "folder" ? undefined : folder);
}

function firstFileIn(folder: string, removed: ReadonlySet<string>): string | undefined {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    const file = entry.isDirectory() ? firstFileIn(path, removed) : path;
    if (file !== undefined && !removed.has(file)) return file;
  }
  return undefined;
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
