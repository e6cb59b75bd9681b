// Rules that do not do what they seem to, each with the spelling that would.

import { oneLine } from "../../kit/output/text.ts";
import { expandHome } from "../../kit/storage/resolve-path.ts";
import type { GuardSettings } from "../settings.ts";
import { foreignSyntax, write } from "./foreign-rules.ts";
import { type Machine, thisMachine } from "./machine.ts";
import {
  type Anchors,
  anchorsOf,
  fromProject,
  inProjectToo,
  MAX_MEANINGS,
  nativeMeaning,
  PATH_KINDS,
  plainSpellings,
  type RuleKind,
  splitRule,
  VARIABLE,
  valueOfVariable,
  withAlternatives,
  withClasses,
} from "./rule-spellings.ts";

/** `npm run test:*` means the scripts whose names start so. */
const NAMES_SCRIPTS = /\b(run|run-script|yarn|pnpm|rake|rails|task|artisan|mvn|gradlew?) [\w:-]+:\*$/;
const INNER_QUOTE = /.["'`“]./s;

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
      const foreign = exists(written, anchors) ? undefined : foreignSyntax(kind, pattern, list === "allow");
      const fault = foreign ?? trouble(written, anchors);
      return fault ? [oneLine(`The ${list} rule "${source}" ${fault}`)] : [];
    });
  });
}

/** Whether the project has a file or folder with the very name that the pattern starts with. */
function exists({ isPath, pattern }: Written, { files, project }: Anchors): boolean {
  const route = pattern.replace(/\/\*+$/, "");
  return isPath && route !== "" && files.kind(`${project}/${route}`) !== undefined;
}

/** Whether the project has the folder before the pattern's first wildcard. */
function startsInProject(written: Written, anchors: Anchors): boolean {
  return exists({ ...written, pattern: written.pattern.replace(/\/[^/]*[*?{[].*$/, "") }, anchors);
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
  if (inProjectToo(pattern, anchors).length > 0 && startsInProject({ kind, pattern, isPath }, anchors)) {
    const own = JSON.stringify(`${kind}:/${pattern}`);
    return `means this machine's ${pattern}, not the project's. ${write(kind, `.${pattern}`)} For the machine's, ${own}.`;
  }
  return undefined;
}

/** An allow rule is never read more widely than it is written, so each habit that the other lists take is named. */
function allowTrouble(written: Written, anchors: Anchors): string | undefined {
  const { kind, pattern, isPath } = written;
  if (isMeantAsWritten(written, anchors)) return undefined;
  const asRead = isPath ? nativeMeaning(pattern, anchors) : pattern;
  const plain = plainSpellings(kind, pattern, anchors).map((one) => {
    const [inProject = one] = startsInProject({ kind, pattern: one, isPath }, anchors) ? fromProject(one, anchors) : [];
    return inProject;
  });
  const isPlain = plain.some((one) => one === asRead || (isPath && expandHome(one, anchors.home) === asRead));
  if (plain.length === 0 || isPlain) return undefined;
  return `is read letter by letter, so it allows nothing that you would expect. ${write(kind, ...plain)}`;
}

function isMeantAsWritten(written: Written, anchors: Anchors): boolean {
  const { kind, pattern } = written;
  if (kind === "command") return NAMES_SCRIPTS.test(pattern) || INNER_QUOTE.test(pattern);
  const escapesWildcard = !anchors.isWindows && /\\[*?\\]/.test(pattern);
  return escapesWildcard || (!pattern.startsWith("/") && exists(written, anchors));
}
