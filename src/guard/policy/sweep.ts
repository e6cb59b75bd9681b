// Outside the sandbox nothing is hidden, so a command that goes through a folder is judged by what it would print.

import type { Entry } from "../../kit/process/disk.ts";
import type { Sweep } from "../../kit/process/shell/types.ts";
import type { Work } from "../../kit/process/slices.ts";
import { globMatcher } from "../../kit/storage/glob.ts";
import { isCredential, judgePath } from "./paths.ts";
import { ask, type Objection, type Situation, singlesOut } from "./types.ts";

const MAX_ENTRIES = 200_000;
const MAX_NAMED = 3;
/** What programs install there is nobody's secret, and is most of a project's files. */
const INSTALLED = /^(node_modules|\.git|\.?venv|__pycache__)$/;

export function* judgeSweep(root: string, sweep: Sweep, situation: Situation): Work<Objection[]> {
  const { files, rules, mode, caller } = situation;
  const restricting = rules.restricting("path", "read");
  const guardsCredentials = !sweep.isTrackedOnly && (mode.trust !== "full" || caller.child !== undefined);
  if (files.kind(root) !== "folder" || (!guardsCredentials && restricting.length === 0)) return [];

  const isRestricted = (path: string): boolean => restricting.some((rule) => rule.matches(path));
  const mayBeClosed = (path: string): boolean =>
    isRestricted(path) || (guardsCredentials && isCredential(path, situation));
  const takes = filterOf(sweep);
  const objections: Objection[] = [];
  const folders = [{ path: files.real(root), depth: 1 }];
  const queued = new Set(folders.map(({ path }) => path));
  let seen = 0;
  for (const { path: folder, depth } of folders) {
    for (const entry of files.entries(folder)) {
      yield;
      if (++seen > MAX_ENTRIES) return [...objections, tooLarge(root)];
      const name = `${folder === "/" ? "" : folder}/${entry.name}`;
      const path = entry.kind === "link" ? files.real(name) : name;
      const isFolder = entry.kind === "link" ? files.kind(path) === "folder" : entry.kind === "folder";
      if (!takes(entry, isFolder)) continue;
      if (isFolder) {
        const isPassedOver = queued.has(path) || (INSTALLED.test(entry.name) && !isRestricted(path));
        if (!isPassedOver && depth < (sweep.maxDepth ?? Infinity)) folders.push({ path, depth: depth + 1 });
        queued.add(path);
      } else if ((mayBeClosed(name) || (path !== name && mayBeClosed(path))) && wouldPrint(path, sweep, situation)) {
        objections.push(...judgePath(name, "read", "shell", situation).filter(singlesOut).map(withAdvice));
        if (objections.length >= MAX_NAMED) return objections;
      }
    }
  }
  return objections;
}

function filterOf({
  only,
  except = [],
  exceptFolders = [],
  skipsHidden,
}: Sweep): (entry: Entry, isFolder: boolean) => boolean {
  const asInPrograms = { nobrace: true, noextglob: true, nonegate: true };
  const isNamed = only && globMatcher(only, { nocase: true, nonegate: true });
  const isExcluded = globMatcher(except, asInPrograms);
  const isExcludedFolder = globMatcher(exceptFolders, asInPrograms);
  return ({ name }, isFolder) => {
    if (skipsHidden && name.startsWith(".")) return false;
    if (isFolder) return !isExcludedFolder(name);
    return !isExcluded(name) && (isNamed?.(name) ?? true);
  };
}

function wouldPrint(path: string, { needles }: Sweep, { files }: Situation): boolean {
  // ripgrep also reads UTF-16, where every other byte of plain text is zero.
  const text = needles && files.text(path)?.replaceAll("\0", "").toLowerCase();
  if (needles === undefined || text === undefined) return true;
  return needles.some((needle) => text.includes(needle.toLowerCase()));
}

function withAdvice(objection: Objection): Objection {
  return { ...objection, reason: `${objection.reason} (the search can exclude it)` };
}

function tooLarge(root: string): Objection {
  const count = MAX_ENTRIES.toLocaleString("en-US");
  return ask("limit", `goes through over ${count} files in ${root}, too many to check for credentials`);
}
