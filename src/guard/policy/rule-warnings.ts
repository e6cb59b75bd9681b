// Rules that do not do what they seem to, each with the spelling that would.

import { oneLine } from "../../kit/output/text.ts";
import { hasWildcard } from "../../kit/storage/glob.ts";
import type { GuardSettings } from "../settings.ts";
import { type Machine, thisMachine } from "./machine.ts";
import {
  type Anchors,
  anchorsOf,
  fromProject,
  MAX_MEANINGS,
  nativeMeaning,
  PATH_KINDS,
  type RuleKind,
  splitRule,
  VARIABLE,
  valueOfVariable,
  withAlternatives,
  withClasses,
} from "./rule-spellings.ts";

interface Written {
  kind: RuleKind;
  pattern: string;
  isPath: boolean;
}

/** About the rules of the settings, those of every custom mode included. */
export function warningsAbout(settings: GuardSettings, project: string, machine: Machine = thisMachine()): string[] {
  const anchors = anchorsOf(project, machine);
  return (["deny", "ask", "allow"] as const).flatMap((list) => {
    const sources = [settings, ...Object.values(settings.modes)].flatMap((rules) => rules[list] ?? []);
    return [...new Set(sources)].flatMap((source) => {
      const { kind, pattern } = splitRule(source);
      const written = { kind, pattern, isPath: PATH_KINDS.includes(kind) };
      const trouble = list === "allow" ? allowTrouble : restrictionTrouble;
      const fault = foreignSyntax(written, anchors) ?? trouble(written, anchors);
      return fault ? [oneLine(`The ${list} rule "${source}" ${fault}`)] : [];
    });
  });
}

function write(kind: RuleKind, ...patterns: string[]): string {
  return `Write ${patterns.map((pattern) => JSON.stringify(`${kind}:${pattern}`)).join(", ")}.`;
}

/** Whether the project has a file or folder with the very name that the pattern starts with. */
function exists({ isPath, pattern }: Written, { files, project }: Anchors): boolean {
  const route = pattern.replace(/\/\*+$/, "");
  return isPath && route !== "" && files.kind(`${project}/${route}`) !== undefined;
}

/** What no list understands. */
function foreignSyntax(written: Written, anchors: Anchors): string | undefined {
  const { kind, pattern } = written;
  if (exists(written, anchors)) return undefined;
  if (/^!\S/.test(pattern)) return `starts with "!", but a rule cannot make an exception. Narrow the other rule.`;
  if (/^\^|\\\.\w*\$$/.test(pattern) || (kind === "command" && /^[\w -]+\w\.\*$/.test(pattern))) {
    const wildcards = pattern
      .replace(/^\^|\$$/g, "")
      .replace(/\.[*+]/g, "*")
      .replaceAll("\\.", ".");
    return `looks like a regular expression, and a rule has only * and ?. ${write(kind, wildcards)}`;
  }
  if (kind !== "command" && /^[^{"']*,\s/.test(pattern)) {
    return `looks like a list, and a rule names one thing. ${write(kind, ...pattern.split(/,\s+/))}`;
  }
  return undefined;
}

function restrictionTrouble({ kind, pattern, isPath }: Written, anchors: Anchors): string | undefined {
  const alternatives = withAlternatives(pattern);
  if (alternatives.length === 0 || (isPath && withClasses(pattern).length === 0)) {
    return `has over ${MAX_MEANINGS} alternatives, so they are not read. Use ? or * for some.`;
  }
  if (!isPath) return undefined;
  if (/\[[!^]|[!@+]\(/.test(pattern)) return "has a kind of glob that a rule cannot read. Use *, ?, [abc] or {a,b}.";
  const unset = [...pattern.matchAll(VARIABLE)].find(([, braced, bare, windows]) => {
    const name = braced ?? bare ?? windows ?? "";
    return /^[A-Z_]/.test(name) && !valueOfVariable(name, anchors);
  });
  if (unset) return `names ${unset[0]}, which is not set. Write the path out, from ~ or the project.`;
  const isAlsoInProject = /^\/[^/*]/.test(pattern) && exists({ kind, pattern, isPath }, anchors);
  if (isAlsoInProject && fromProject(pattern, anchors).length === 0) {
    const own = JSON.stringify(`${kind}:/${pattern}`);
    return `means this machine's ${pattern}, not the project's. ${write(kind, `.${pattern}`)} For the machine's, ${own}.`;
  }
  return undefined;
}

/** An allow rule is never read more widely than it is written, so each habit that the other lists take is named. */
function allowTrouble(written: Written, anchors: Anchors): string | undefined {
  const plain = plainSpellings(written, anchors);
  const isRealName = !written.pattern.startsWith("/") && exists(written, anchors);
  if (plain.length === 0 || plain.includes(written.pattern) || isRealName) return undefined;
  return `is read letter by letter, so it allows nothing that you would expect. ${write(written.kind, ...plain)}`;
}

function plainSpellings({ kind, pattern, isPath }: Written, anchors: Anchors): string[] {
  const unquoted = pattern.replace(/^(["'])([^"']*)\1$/, "$2");
  if (kind === "command") {
    // `npm run test:*` means the scripts whose names start so.
    const namesScripts = /\b(run|run-script|yarn|pnpm|rake|rails|task|artisan|mvn|gradlew?) [\w:-]+:\*$/.test(pattern);
    return [namesScripts ? unquoted : unquoted.replace(/(?<=\w):\*$/, " *")];
  }
  if (!isPath) return withAlternatives(unquoted);
  const slashed = anchors.isWindows ? unquoted : unquoted.replaceAll("\\ ", " ").replace(/(?<!\\)\\(?=\w)/g, "/");
  const expanded = slashed
    .replace(/^(\$HOME|\$\{HOME\}|%USERPROFILE%)(?=[\\/]|$)/, "~")
    .replace(VARIABLE, (whole, braced, bare, windows) => valueOfVariable(braced ?? bare ?? windows, anchors) ?? whole);
  return withAlternatives(expanded).map((one) => {
    const [inProject] = hasWildcard(one.split("/")[1] ?? "") ? [] : fromProject(nativeMeaning(one, anchors), anchors);
    return inProject && exists({ kind, pattern: one, isPath }, anchors) ? inProject : one;
  });
}
