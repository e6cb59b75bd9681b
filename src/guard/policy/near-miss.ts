// A command that does what an ask or deny rule names, in other words than the rule's.
import { basename, normalize } from "node:path/posix";
import type { Step } from "../../kit/process/shell/types.ts";
import { wildcardMatcher } from "../../kit/storage/glob.ts";
import { type Dialect, spellingsOfFlag, splitFlag, takesNoValue } from "./flag-spellings.ts";
import type { Rule } from "./rules.ts";

/** Each operand of these is a target of its own, and none is a subcommand. */
const TASK_RUNNER = /^(g?make|just|ninja|rake|task|gradlew?|mvnw?)$/;

interface Parts extends Dialect {
  flags: string[];
  operands: Operand[];
}

interface Operand {
  text: string;
  /** It could be the value of a flag. */
  followsFlag: boolean;
}

/** The same program, with the rule's flags in any order or spelling, and its operands among any others. */
export function isNearMiss(rule: Rule, step: Step): boolean {
  const [program] = step.words;
  if (!program) return false;
  return rule.meanings.some((meaning) => {
    const wanted = partsOf(meaning.split(/\s+/));
    if (wanted.program.startsWith("*") || !wildcardMatcher(wanted.program)(programName(program.text))) return false;
    const given = partsOf(step.words.map(({ text }) => text));
    return hasFlags(given, wanted) && hasOperands(given, wanted, step);
  });
}

function programName(word: string): string {
  return basename(word)
    .toLowerCase()
    .replace(/\.(exe|cmd|bat)$/, "");
}

function partsOf([first = "", ...words]: string[]): Parts {
  const program = programName(first);
  const subcommand = words.find((word, index) => !word.startsWith("-") && !/^-[cC]$/.test(words[index - 1] ?? ""));
  const parts: Parts = { program, command: `${program} ${subcommand}`, flags: [], operands: [] };
  let awaitsValue = false;
  for (const word of words) {
    const followsFlag = awaitsValue;
    awaitsValue = false;
    if (word === "--" || word === "*") continue;
    if (!/^-./.test(word)) {
      parts.operands.push({ text: word, followsFlag });
      continue;
    }
    const { flags, value } = splitFlag(word, parts);
    parts.flags.push(...flags);
    if (value !== undefined) parts.operands.push({ text: value, followsFlag: true });
    awaitsValue = !takesNoValue(word, parts);
  }
  return parts;
}

function hasFlags(given: Parts, wanted: Parts): boolean {
  // `git push origin +main` forces the push.
  const isForcedRef = given.program === "git" && given.operands.some(({ text }) => /^\+\w/.test(text));
  const flags = new Set([...given.flags, ...(isForcedRef ? ["-f"] : [])]);
  const spellings = [...flags].flatMap((flag) => spellingsOfFlag(flag, wanted.flags));
  return wanted.flags.every((flag) => spellings.some(wildcardMatcher(flag)));
}

function hasOperands(given: Parts, wanted: Parts, step: Step): boolean {
  let next = 0;
  return wanted.operands.every(({ text: pattern }, position) => {
    const matches = wildcardMatcher(tidy(pattern));
    const isWanted = ({ text }: Operand): boolean => spellingsOfOperand(text, given).some(matches);
    const found = given.operands.findIndex((operand, index) => index >= next && isWanted(operand));
    if (found < 0) return false;
    next = found + 1;
    const mustLead = position === 0 && !TASK_RUNNER.test(given.program) && isSubcommand(pattern, step);
    return !mustLead || given.operands.slice(0, found).every(isFlagValue);
  });
}

/** `git push origin HEAD:main` pushes to `main`. */
function spellingsOfOperand(text: string, { command }: Dialect): string[] {
  if (command !== "git push") return [tidy(text)];
  return [tidy(text), text.replace(/^\+?([^:]*:)?(refs\/heads\/)?/, "")];
}

/** `git push` is not near `git stash push`, but `rm build` is near `rm a build`. */
function isSubcommand(pattern: string, step: Step): boolean {
  const namesFiles = step.accesses.some(({ use }) => use !== "mention" && use !== "list");
  return /^[a-z][\w-]*\*?$/.test(pattern) && !namesFiles;
}

function isFlagValue({ followsFlag, text }: Operand): boolean {
  // As in `cargo +nightly publish`.
  return followsFlag || text.startsWith("+");
}

/** `./build/` is `build`. */
function tidy(word: string): string {
  return word.includes("/") ? normalize(word).replace(/(?<=.)\/$/, "") : word;
}
