// A rule is `kind:pattern`. `*` matches anything, slashes and line breaks too; `?` matches one character.
import { isAbsolute, join, resolve } from "node:path/posix";
import type { ForeignRule } from "../../kit/ports/set-up.ts";
import {
  escapeWildcards,
  hasWildcard,
  type Matcher,
  unescapeWildcards,
  wildcardMatcher,
} from "../../kit/storage/glob.ts";
import { expandHome, foldSpelling } from "../../kit/storage/resolve-path.ts";
import type { Rules } from "../modes.ts";
import { compileGlob } from "./glob-rules.ts";
import {
  type Anchors,
  inProjectToo,
  meaningsOf,
  nativeMeaning,
  PATH_KINDS,
  type RuleKind,
  splitRule,
} from "./rule-spellings.ts";

export interface Rule {
  source: string;
  kind: RuleKind;
  pattern: string;
  /** The pattern, and for an ask or deny rule whatever else its author can have meant. */
  meanings: string[];
  /** It has no wildcard. */
  isExact: boolean;
  /** The files or folders that a path rule names, where it has no wildcard but a last `/*`. */
  targets: string[];
  matches: Matcher;
  /** Whether it would match in another letter case, or with its leading `/` at the project. */
  nearlyMatches: Matcher;
}

export class RuleBook {
  readonly #rules: Record<keyof Rules, Rule[]>;

  constructor(rules: Rules, anchors: Anchors, foreign: readonly ForeignRule[] = []) {
    const compile = (list: keyof Rules): Rule[] => [
      ...rules[list].map((source) => compileRule(source, list, anchors)),
      ...foreign.filter((rule) => rule.list === list).map((rule) => compileForeign(rule, anchors)),
    ];
    this.#rules = { allow: compile("allow"), ask: compile("ask"), deny: compile("deny") };
  }

  of(list: keyof Rules, ...kinds: RuleKind[]): Rule[] {
    return this.#rules[list].filter((rule) => kinds.includes(rule.kind));
  }

  /** The deny rules, then the ask rules. */
  restricting(...kinds: RuleKind[]): Rule[] {
    return [...this.of("deny", ...kinds), ...this.of("ask", ...kinds)];
  }

  has(list: keyof Rules, source: string): boolean {
    return this.#rules[list].some((rule) => rule.source === source);
  }

  find(list: keyof Rules, kinds: RuleKind[], ...texts: string[]): Rule | undefined {
    return this.of(list, ...kinds).find((rule) => texts.some(rule.matches));
  }
}

/** A set-up can have hundreds, and a book is made for each decision. */
const compiled = new WeakMap<ForeignRule, Rule>();

function compileForeign(foreign: ForeignRule, anchors: Anchors): Rule {
  const { kind, pattern, list, source } = foreign;
  const compile = (): Rule => {
    if (PATH_KINDS.includes(kind)) return compileGlob(foreign, anchors);
    return { ...compileRule(`${kind}:${pattern}`, list, anchors), source };
  };
  const rule = compiled.get(foreign) ?? compile();
  compiled.set(foreign, rule);
  return rule;
}

function compileRule(source: string, list: keyof Rules, anchors: Anchors): Rule {
  const { kind, pattern } = splitRule(source);
  const isPath = PATH_KINDS.includes(kind);
  // An allow rule means only what it says.
  const meanings =
    list === "allow" ? [isPath ? nativeMeaning(pattern, anchors) : pattern] : meaningsOf(kind, pattern, anchors);
  const forms = [...new Set(meanings.flatMap((meaning) => formsOf(kind, meaning, anchors)))];
  const nearMeanings = isPath && list !== "allow" ? inProjectToo(pattern, anchors) : [];
  const nearForms = nearMeanings.flatMap((meaning) => pathForms(meaning, anchors));
  const ignoresCase = kind === "tool" || (isPath && anchors.ignoresCase);
  const foldLookalikes = (text: string): string => (isPath && list !== "allow" ? foldSpelling(text) : text);
  const foldCase = (text: string): string => foldLookalikes(text).toLowerCase();
  return {
    source,
    kind,
    pattern,
    meanings,
    isExact: !hasWildcard(pattern),
    targets: isPath ? meanings.flatMap((meaning) => targetOf(meaning, anchors) ?? []) : [],
    matches: anyOf(forms, ignoresCase ? foldCase : foldLookalikes),
    nearlyMatches: anyOf([...forms, ...nearForms], foldCase),
  };
}

function anyOf(forms: string[], fold: (text: string) => string): Matcher {
  let matchers: Matcher[] | undefined;
  return (text) => {
    matchers ??= forms.map((form) => wildcardMatcher(fold(form)));
    const folded = fold(text);
    return matchers.some((matches) => matches(folded));
  };
}

function targetOf(pattern: string, anchors: Anchors): string | undefined {
  const fixed = absolutePattern(pattern, anchors).replace(/\/\*+$/, "");
  return hasWildcard(fixed) ? undefined : resolve("/", unescapeWildcards(fixed));
}

function formsOf(kind: RuleKind, pattern: string, anchors: Anchors): string[] {
  switch (kind) {
    case "command":
    case "outside":
      return commandForms(pattern);
    case "tool":
    case "env":
    case "git":
    case "registry":
      return [pattern];
    case "host":
    case "host-read":
    case "private-host":
      return hostForms(pattern);
    case "path":
    case "read":
    case "write":
    case "use":
    case "socket":
      return pathForms(pattern, anchors);
  }
}

/** `git push *` covers a bare `git push`. */
function commandForms(pattern: string): string[] {
  const spaced = pattern.replace(/[\t\p{Zs}]+/gu, " ");
  return [pattern, spaced, spaced.replace(/ \*$/, "")];
}

/** `*.example.com` covers the domain itself. */
function hostForms(pattern: string): string[] {
  const host = pattern.toLowerCase().replace(/^\w+:\/\/|\/.*$/g, "");
  return [host, host.replace(/^\*\./, "")];
}

/** A rule covers a folder and all below it, whichever of the two it names. */
function pathForms(written: string, anchors: Anchors): string[] {
  const pattern = written.replace(/(?<=.)\/+$/, "");
  const absolute = absolutePattern(pattern, anchors);
  const places = [absolute, withLinksResolved(absolute, anchors)];
  const isBareName = !pattern.includes("/") && pattern !== "~";
  if (isBareName) places.push(join(escapeWildcards(anchors.project), "*", pattern));
  const atAnyDepth = places.flatMap((place) => [place, place.replaceAll("/**/", "/")]);
  return atAnyDepth.flatMap((place) => [place, `${place}/*`, place.replace(/\/\*+$/, "")]);
}

function absolutePattern(pattern: string, { project, home }: Anchors): string {
  const expanded = expandHome(pattern, escapeWildcards(home));
  return isAbsolute(expanded) ? expanded : join(escapeWildcards(project), expanded);
}

/** A path is judged by where its links lead, so the folders before a rule's first wildcard are followed too. */
function withLinksResolved(pattern: string, { files }: Anchors): string {
  const firstSpecial = pattern.search(/[*?\\]/);
  const fixedEnd = firstSpecial < 0 ? pattern.length : pattern.lastIndexOf("/", firstSpecial);
  const fixed = pattern.slice(0, fixedEnd);
  return fixed ? escapeWildcards(files.real(fixed)) + pattern.slice(fixedEnd) : pattern;
}
