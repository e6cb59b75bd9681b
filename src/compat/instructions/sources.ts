// Which instruction files a folder has.
import { join } from "node:path";
import { disk } from "../../kit/process/disk.ts";
import { globMatcher, type Matcher, withPlainParentheses } from "../../kit/storage/glob.ts";
import { filesBelow } from "../../kit/storage/walk.ts";
import type { SetUp } from "../set-up/set-up.ts";
import { splitRule } from "./markdown.ts";
import type { Reader, Source } from "./reader.ts";

export const AGENTS_NAMES = ["AGENTS.override.md", "AGENTS.md"];

export interface Rule extends Source {
  globs: string[];
  /** Of a route from the folder that holds `.claude`. */
  matches: Matcher;
}

export function filesOf(folder: string, setUp: SetUp): Source[] {
  const fallbacks = setUp.reads("codex") ? setUp.found.fallbackNames : [];
  const shared = existing(folder, [...AGENTS_NAMES, ...fallbacks]).slice(0, 1);
  const claudes = setUp.reads("claude") ? existing(folder, ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"]) : [];
  return [...shared, ...claudes];
}

export function existing(folder: string, names: string[]): Source[] {
  return names.map((name) => ({ path: join(folder, name) })).filter(({ path }) => disk.kind(path) === "file");
}

export function rulesIn(root: string, reader: Reader): Rule[] {
  return filesBelow(root, /\.md$/i).map((path) => {
    const { globs } = splitRule(reader.textOf(path) ?? "");
    // Not at the start, where loading the library for globs would count.
    let matcher: Matcher | undefined;
    const matches: Matcher = (route) => {
      matcher ??= matcherOf(globs);
      return matcher(route);
    };
    return { path, isRule: true, globs, matches };
  });
}

/** A folder stands for all below it. */
function matcherOf(written: string[]): Matcher {
  const forms = (globs: string[]): string[] =>
    globs
      .map((glob) => glob.replace(/^!?\.?\//, "").replace(/^!|\/$/g, ""))
      .map(withPlainParentheses)
      .flatMap((glob) => [glob, `${glob}/**`]);
  const isNamed = globMatcher(forms(written.filter((glob) => !glob.startsWith("!"))));
  const isExcepted = globMatcher(forms(written.filter((glob) => glob.startsWith("!"))));
  return (route) => isNamed(route) && !isExcepted(route);
}
