// What people mean by a rule when they write it as for a shell, a .gitignore or another agent.

import type { Files } from "../../kit/process/disk.ts";
import { escapeWildcards, hasWildcard, unescapeWildcards } from "../../kit/storage/glob.ts";
import { RULE_KINDS, type RuleKind } from "../settings.ts";
import { filesOf, holds, type Machine } from "./machine.ts";

export type { RuleKind };

export const PATH_KINDS: readonly RuleKind[] = ["path", "read", "write", "use", "socket"];
export const VARIABLE = /\$\{(\w+)\}|\$(\w+)|%(\w+)%/g;
export const MAX_MEANINGS = 256;

const BRACES = /(?<!\$)\{([^{}]*,[^{}]*)\}/;
const CLASS = /\[((?:\w-\w|\w)+)\]/;

/** What a rule's pattern is read against. */
export interface Anchors {
  project: string;
  home: string;
  files: Files;
  env: NodeJS.ProcessEnv;
  isWindows: boolean;
  ignoresCase: boolean;
}

export function anchorsOf(project: string, machine: Machine): Anchors {
  const files = filesOf(machine);
  return {
    project: files.real(project),
    home: files.real(machine.system.home()),
    files,
    env: process.env,
    isWindows: machine.system.isWindows,
    ignoresCase: machine.ignoresCase(project),
  };
}

export function splitRule(source: string): { kind: RuleKind; pattern: string } {
  const kind = RULE_KINDS.find((known) => source.startsWith(`${known}:`));
  if (!kind) throw new Error(`"${source}" is not a rule. Start it with one of ${RULE_KINDS.join(":, ")}:`);
  return { kind, pattern: source.slice(kind.length + 1).trim() };
}

/** The pattern as written comes first. Each reading adds to those before it, so none can make a rule match less. */
export function meaningsOf(kind: RuleKind, pattern: string, anchors: Anchors): string[] {
  const readings = PATH_KINDS.includes(kind) ? PATH_READINGS : kind === "command" ? COMMAND_READINGS : NAME_READINGS;
  const meanings = new Set([pattern]);
  for (const read of readings) {
    for (const meaning of [...meanings].flatMap((known) => read(known, anchors))) meanings.add(meaning);
  }
  return [...meanings].filter(Boolean);
}

/** The pattern with each habit of a shell or another agent put as a rule spells it. Empty past {@link MAX_MEANINGS}. */
export function plainSpellings(kind: RuleKind, pattern: string, anchors: Anchors): string[] {
  const forPaths = [withoutQuotes, withSlashes, withVariables, withTilde, withAlternatives];
  const forOthers = kind === "command" ? [withoutQuotes, withPrefixMark] : NAME_READINGS;
  const readings: Reading[] = PATH_KINDS.includes(kind) ? forPaths : forOthers;
  // Of the two readings of a backslash, the last is the one that leaves none.
  const apply = (read: Reading, text: string): string[] => read(text, anchors).slice(read === withSlashes ? -1 : 0);
  return readings.reduce((texts, read) => texts.flatMap((text) => apply(read, text)), [pattern]);
}

/** On Windows, a rule may spell a path as Windows does. */
export function nativeMeaning(pattern: string, { isWindows, files }: Anchors): string {
  return isWindows ? files.spell(pattern) : pattern;
}

type Reading = (pattern: string, anchors: Anchors) => string[];

const NAME_READINGS: Reading[] = [withoutQuotes, withAlternatives];
const COMMAND_READINGS: Reading[] = [withoutQuotes, withPrefixMark, withAnyArguments, withHome, withAlternatives];
const PATH_READINGS: Reading[] = [
  withoutQuotes,
  withSlashes,
  withVariables,
  withAlternatives,
  withClasses,
  withoutLeadingFolder,
  fromProject,
];

function withoutQuotes(pattern: string): string[] {
  return [pattern.replace(/"([^"]*)"|'([^']*)'|`([^`]*)`|“([^”]*)”/g, "$1$2$3$4").trim()];
}

/** Claude Code writes `git push:*` for any arguments. */
function withPrefixMark(pattern: string): string[] {
  return [pattern.replace(/\s*:\*$/, " *")];
}

/** `curl.*` as a regular expression. It stays a wildcard too, for `mkfs.*`. */
function withAnyArguments(pattern: string): string[] {
  return [pattern.replace(/^([\w-]+)\.\*$/, "$1 *")];
}

/** A first folder that is only a star stands for any depth, so also for none. */
function withoutLeadingFolder(pattern: string): string[] {
  return [pattern.replace(/^\*\/(?=[^*])/, "./")];
}

function withTilde(pattern: string, { home }: Anchors): string[] {
  const start = escapeWildcards(home);
  return [holds(start, pattern) ? `~${pattern.slice(start.length)}` : pattern];
}

/** A command is matched with its words expanded. */
function withHome(pattern: string, { home }: Anchors): string[] {
  return [pattern.replace(/(?<=^| )~(?=[/ ]|$)|\$HOME\b|\$\{HOME\}/g, () => escapeWildcards(home))];
}

/** `a\b` as on Windows, and `my\ notes` as in a shell. */
function withSlashes(pattern: string, anchors: Anchors): string[] {
  const unescaped = pattern.replaceAll("\\ ", " ");
  return [unescaped, nativeMeaning(unescaped.replaceAll("\\", "/"), anchors)];
}

function withVariables(pattern: string, anchors: Anchors): string[] {
  const expanded = pattern.replace(VARIABLE, (whole, braced, bare, windows) => {
    const value = valueOfVariable(braced ?? bare ?? windows, anchors);
    return value ? escapeWildcards(value) : whole;
  });
  return [expanded];
}

export function valueOfVariable(name: string, { home, project, env, files }: Anchors): string | undefined {
  if (name === "HOME" || name === "USERPROFILE") return home;
  if (name === "PWD" || name === "CLAUDE_PROJECT_DIR") return project;
  const value = env[name];
  return value ? files.spell(value) : undefined;
}

/** `*.{csv,tsv}` */
export function withAlternatives(pattern: string): string[] {
  return expand(pattern, BRACES, (inside) => inside.split(",").map((choice) => choice.trim()));
}

/** `log[0-9]` */
export function withClasses(pattern: string): string[] {
  return expand(pattern, CLASS, (inside) => (inside.match(/\w-\w|\w/g) ?? []).flatMap(charactersIn));
}

function charactersIn(range: string): string[] {
  const first = range.charCodeAt(0);
  const last = range.charCodeAt(range.length - 1);
  return Array.from({ length: Math.max(0, last - first + 1) }, (_none, offset) => String.fromCharCode(first + offset));
}

/** Empty where the choices multiply past {@link MAX_MEANINGS}. */
function expand(pattern: string, group: RegExp, choicesIn: (inside: string) => string[]): string[] {
  let patterns = [pattern];
  while (patterns.some((one) => group.test(one))) {
    patterns = patterns.flatMap((one) => {
      const inside = group.exec(one)?.[1];
      return inside === undefined ? [one] : choicesIn(inside).map((choice) => one.replace(group, () => choice));
    });
    if (patterns.length > MAX_MEANINGS) return [];
  }
  return patterns;
}

/** `/build` is the project's, as in a .gitignore, unless this machine has a `/build`. */
export function fromProject(pattern: string, { files }: Anchors): string[] {
  const topName = /^\/([^/]+)/.exec(pattern)?.[1];
  if (topName === undefined || /^\*+$/.test(topName)) return [];
  const isOnMachine = !hasWildcard(topName) && files.kind(`/${unescapeWildcards(topName)}`) !== undefined;
  return isOnMachine ? [] : [`.${pattern}`];
}

/** What `/var` would be in a .gitignore, where this machine has a `/var` too. */
export function inProjectToo(pattern: string, anchors: Anchors): string[] {
  const { project, home } = anchors;
  const spellsOutPlace = [project, home].some((place) => holds(escapeWildcards(place), pattern));
  const isAmbiguous = /^\/[^/*]/.test(pattern) && !spellsOutPlace && fromProject(pattern, anchors).length === 0;
  return isAmbiguous ? [`.${pattern}`] : [];
}
