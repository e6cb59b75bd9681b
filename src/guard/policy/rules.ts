// A rule is `kind:pattern`. `*` matches anything, slashes and line breaks too; `?` matches one character.
import { isAbsolute, join, resolve } from "node:path";
import type { Rules } from "../modes.ts";
import type { RuleKind } from "../settings.ts";
import type { Files } from "../shell/types.ts";

export interface Rule {
  source: string;
  kind: string;
  pattern: string;
  /** It has no wildcard. */
  isExact: boolean;
  /** The one file or folder that a path rule names, if it has no wildcard but a last `/*`. */
  target?: string;
  matches(text: string): boolean;
}

interface Anchors {
  project: string;
  home: string;
  files: Files;
}

export class RuleBook {
  readonly #rules: Record<keyof Rules, Rule[]>;

  constructor(rules: Rules, anchors: Anchors) {
    const compile = (sources: string[]): Rule[] => sources.map((source) => compileRule(source, anchors));
    this.#rules = { allow: compile(rules.allow), ask: compile(rules.ask), deny: compile(rules.deny) };
  }

  of(list: keyof Rules, ...kinds: RuleKind[]): Rule[] {
    return this.#rules[list].filter((rule) => kinds.some((kind) => kind === rule.kind));
  }

  has(list: keyof Rules, source: string): boolean {
    return this.#rules[list].some((rule) => rule.source === source);
  }

  find(list: keyof Rules, kinds: RuleKind[], ...texts: string[]): Rule | undefined {
    return this.of(list, ...kinds).find((rule) => texts.some(rule.matches));
  }
}

/** Text that matches only itself. */
export function escapePattern(text: string): string {
  return text.replace(/[*?\\]/g, "\\$&");
}

function compileRule(source: string, anchors: Anchors): Rule {
  const colon = source.indexOf(":");
  const kind = source.slice(0, colon);
  const pattern = source.slice(colon + 1).trim();
  const forms = formsOf(kind, pattern, anchors).map((form) => form.match(/\\[*?\\]|./gs) ?? []);
  const isExact = !/[*?]/.test(pattern.replace(/\\[*?\\]/g, ""));
  const target = ["path", "read", "write"].includes(kind) ? targetOf(pattern, anchors) : undefined;
  const matches = (text: string): boolean =>
    forms.some((form) => wildcardMatch(form, kind === "tool" ? text.toLowerCase() : text));
  return { source, kind, pattern, isExact, target, matches };
}

function targetOf(pattern: string, { project, home }: Anchors): string | undefined {
  const fixed = pattern.replace(/\/\*+$/, "");
  if (/[*?]/.test(fixed.replace(/\\[*?\\]/g, ""))) return undefined;
  return resolve(
    project,
    fixed.replace(/\\([*?\\])/g, "$1").replace(/^~(?=\/|$)/, () => home),
  );
}

function formsOf(kind: string, pattern: string, anchors: Anchors): string[] {
  // `git push *` covers a bare `git push`, and `*.example.com` the domain itself.
  if (kind === "command") {
    const spaced = pattern.replace(/[\t\p{Zs}]+/gu, " ");
    return [...new Set([pattern, spaced, spaced.replace(/ \*$/, "")])];
  }
  if (kind === "tool") return [pattern.toLowerCase()];
  if (kind.includes("host")) {
    const host = pattern.toLowerCase().replace(/^\w+:\/\/|\/.*$/g, "");
    return [host, host.replace(/^\*\./, "")];
  }
  return pathForms(pattern.replace(/(?<=.)\/+$/, ""), anchors).flatMap((form) => [
    form,
    `${form}/*`,
    form.replace(/\/\*+$/, ""),
  ]);
}

/** A bare name matches at any depth of the project. Links in the fixed part are resolved, as they are in targets. */
function pathForms(pattern: string, { project, home, files }: Anchors): string[] {
  const expanded = pattern.replace(/^~(?=\/|$)/, () => escapePattern(home));
  const base = escapePattern(project);
  const full = isAbsolute(expanded) ? expanded : join(base, expanded);
  const fixed = /[*?\\]/.test(full) ? (/^[^*?\\]*(?=\/)/.exec(full)?.[0] ?? "") : full;
  const forms = [full, fixed ? escapePattern(files.real(fixed)) + full.slice(fixed.length) : full];
  if (!expanded.includes("/")) forms.push(join(base, "*", expanded));
  return forms.flatMap((form) => [form, form.replaceAll("/**/", "/")]);
}

/** Backtracks to the last star only, where a regular expression with many stars could take for ever. */
function wildcardMatch(tokens: readonly string[], text: string): boolean {
  let [token, at, star, resume] = [0, 0, -1, 0];
  while (at < text.length) {
    if (tokens[token] === "*") [star, resume] = [token++, at];
    else if (tokens[token] === "?" || tokens[token]?.at(-1) === text[at]) [token, at] = [token + 1, at + 1];
    else if (star >= 0) [token, at] = [star + 1, ++resume];
    else return false;
  }
  return tokens.slice(token).every((rest) => rest === "*");
}
