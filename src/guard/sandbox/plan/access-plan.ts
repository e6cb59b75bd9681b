// What one sandboxed command may do with each path. It is plain data, which each back end enforces in its own way.
import { isWithin } from "../../../kit/storage/paths.ts";

/** A `placeholder` is a protected folder that is not there. What is written in `scratch` is thrown away. */
export type Access = "write" | "read" | "hide" | "placeholder" | "scratch";

export interface Entry {
  path: string;
  access: Access;
  isFolder: boolean;
  /** What is shown in place of the file, by a back end that can. */
  content?: string;
}

export interface AccessPlan {
  /** Outer ones first. The nearest at or above a path decides; without one, it is read-only. */
  entries: Entry[];
  /** Other programs' sockets that it may connect to. */
  sockets: string[];
  /** The folders that it was given to write, apart from temp and caches. */
  writable: string[];
  /** A protected folder that nothing stands in for, because it would show. */
  unguarded?: string;
}

export function entryFor({ entries }: AccessPlan, path: string): Entry | undefined {
  return entries.findLast((entry) => isWithin(entry.path, path));
}

export function hiddenIn({ entries }: AccessPlan): string[] {
  return entries.filter(({ access }) => access === "hide").map(({ path }) => path);
}

/** The one for `.pi`, which unlike that for git's hooks lies among the user's files. */
export function placeholderIn({ entries }: AccessPlan): string | undefined {
  return entries.find(({ access, path }) => access === "placeholder" && path.endsWith("/.pi"))?.path;
}
