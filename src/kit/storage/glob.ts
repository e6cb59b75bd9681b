import type picomatch from "picomatch";
import { lazyPackage } from "../process/lazy.ts";

export type Matcher = (text: string) => boolean;

const loadPicomatch = lazyPackage<typeof picomatch>("picomatch");

/** Globs as for files: `*` stays within one name and matches hidden ones too, and `**` crosses folders. */
export function globMatcher(globs: readonly string[], options: picomatch.PicomatchOptions = {}): Matcher {
  const given = globs.filter(Boolean);
  if (given.length === 0) return () => false;
  const matches = loadPicomatch()(given, { dot: true, ...options });
  return (text) => matches(text);
}

/** The folder above a glob's first wildcard, and the rest. The rest is empty for a plain path. */
export function splitGlob(pattern: string): { base: string; glob: string } {
  return loadPicomatch().scan(pattern);
}

/** Wildcards as in the guard's rules: `*` matches anything, slashes and line breaks too, and `?` one character. */
export function wildcardMatcher(pattern: string): Matcher {
  const tokens = pattern.match(/\\[*?\\]|./gs) ?? [];
  return (text) => matchesTokens(tokens, text);
}

/** The wildcard pattern that matches only this text. */
export function escapeWildcards(text: string): string {
  return text.replace(/[*?\\]/g, "\\$&");
}

export function unescapeWildcards(pattern: string): string {
  return pattern.replace(/\\([*?\\])/g, "$1");
}

export function hasWildcard(pattern: string): boolean {
  return /[*?]/.test(pattern.replace(/\\[*?\\]/g, ""));
}

/** Backtracks to the last star only, where a regular expression with many stars could take for ever. */
function matchesTokens(tokens: readonly string[], text: string): boolean {
  let tokenIndex = 0;
  let textIndex = 0;
  let lastStar = -1;
  let starEnd = 0;
  while (textIndex < text.length) {
    const token = tokens[tokenIndex];
    if (token === "*") {
      lastStar = tokenIndex++;
      starEnd = textIndex;
    } else if (token === "?" || token?.at(-1) === text[textIndex]) {
      tokenIndex++;
      textIndex++;
    } else if (lastStar >= 0) {
      // The star takes one more character, and what follows it is tried again.
      tokenIndex = lastStar + 1;
      textIndex = ++starEnd;
    } else {
      return false;
    }
  }
  return tokens.slice(tokenIndex).every((rest) => rest === "*");
}

/** In a path such as `app/(shop)/`, brackets are part of a name. Those of `@(a|b)` stay a pattern. */
export function withPlainParentheses(glob: string): string {
  return glob.replace(/(?<![@+*?!\\])\(([^()|]*)\)/g, "\\($1\\)");
}
