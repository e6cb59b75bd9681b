// Where git looks, given its pathspecs.
import { dirname, resolve } from "node:path/posix";
import type { Files } from "../../../kit/process/disk.ts";
import { hasWildcard, wildcardMatcher } from "../../../kit/storage/glob.ts";
import { holds } from "../machine.ts";
import { repositoryAround } from "./repository.ts";

const MAGIC = /^:(?:\(([^)]*)\)|([/!^]*):?)(.*)$/s;
const FOLLOWED_MAGIC = ["top", "exclude", "/", "!", "^"];

export interface Reach {
  /** Files or folders. */
  roots: string[];
  takes(path: string): boolean;
  isGuess: boolean;
}

interface Pathspec {
  isExclusion: boolean;
  /** All that it matches lies here. */
  root: string;
  /** Undefined where its syntax is not followed. */
  matches?: (path: string) => boolean;
}

/** `cwd` is real. */
export function reachOf(written: readonly string[], cwd: string, files: Files): Reach {
  const top = repositoryAround(cwd, files) ?? cwd;
  const all = written.map((text) => parse(text, cwd, top, files));
  const exclusions = all.filter(({ isExclusion }) => isExclusion);
  const named = all.filter(({ isExclusion }) => !isExclusion);
  const inclusions = named.length > 0 ? named : [parse(".", cwd, top, files)];
  return {
    roots: [...new Set(inclusions.map(({ root }) => root))],
    takes: (path) =>
      inclusions.some(({ matches }) => matches?.(path) ?? true) && !exclusions.some(({ matches }) => matches?.(path)),
    isGuess: all.some(({ matches }) => !matches),
  };
}

/** With no `--`, git takes a word for a revision unless it is a file or can only be a pathspec. */
export function mayBeRevision(word: string, cwd: string, files: Files): boolean {
  return !word.startsWith(":") && !hasWildcard(word) && !files.kind(resolve(cwd, files.spell(word)));
}

function parse(text: string, cwd: string, top: string, files: Files): Pathspec {
  const [, long, short = "", pattern = text] = MAGIC.exec(text) ?? [];
  const magic = long?.split(",") ?? [...short];
  const isExclusion = magic.some((word) => ["exclude", "!", "^"].includes(word));
  if (!magic.every((word) => FOLLOWED_MAGIC.includes(word)) || /[[\\]/.test(pattern)) return { isExclusion, root: top };
  const base = magic.includes("top") || magic.includes("/") ? top : cwd;
  const whole = resolve(base, files.spell(pattern));
  if (!hasWildcard(pattern)) {
    const root = files.real(whole);
    return { isExclusion, root, matches: (path) => holds(root, path) };
  }
  const fixed = dirname(whole.replace(/[*?].*/s, "x"));
  const root = files.real(fixed);
  const matchesRest = wildcardMatcher(whole.slice(fixed.length));
  return { isExclusion, root, matches: (path) => holds(root, path) && matchesRest(path.slice(root.length)) };
}
