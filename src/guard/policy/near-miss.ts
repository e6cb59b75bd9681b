// A command that does what an ask or deny rule names, in other words than the rule's.
import { basename, normalize } from "node:path/posix";
import type { Step } from "../../kit/process/shell/types.ts";
import { wildcardMatcher } from "../../kit/storage/glob.ts";
import type { Rule } from "./rules.ts";

/** The long flags that rules name most, by the short one that means the same. */
const SAME_FLAGS: Record<string, string[]> = {
  "-f": ["--force"],
  "-r": ["-R", "--recursive"],
  "-a": ["--all"],
  "-d": ["--delete"],
  "-g": ["--global"],
  "-i": ["--in-place"],
  "-y": ["--yes"],
  "-X": ["--request"],
};

interface Parts {
  program: string;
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

function partsOf([program = "", ...words]: string[]): Parts {
  const parts: Parts = { program: programName(program), flags: [], operands: [] };
  for (const [index, word] of words.entries()) {
    if (word === "--" || word === "*") continue;
    if (!/^-./.test(word)) {
      parts.operands.push({ text: word, followsFlag: words[index - 1]?.startsWith("-") ?? false });
      continue;
    }
    const [, name = word, value] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
    const letters = /^-([a-z]+)\*?$/i.exec(name)?.[1];
    parts.flags.push(...(letters ? [...letters].map((letter) => `-${letter}`) : [name]));
    if (value !== undefined) parts.operands.push({ text: value, followsFlag: true });
  }
  return parts;
}

function hasFlags(given: Parts, wanted: Parts): boolean {
  // `git push origin +main` forces the push.
  const isForcedRef = given.program === "git" && given.operands.some(({ text }) => /^\+\w/.test(text));
  const spellings = [...new Set([...given.flags, ...(isForcedRef ? ["-f"] : [])])].flatMap(spellingsOfFlag);
  return wanted.flags.every((flag) => spellings.some(wildcardMatcher(flag)));
}

function spellingsOfFlag(flag: string): string[] {
  const families = Object.entries(SAME_FLAGS).map(([short, others]) => [short, ...others]);
  return families.find((family) => family.includes(flag)) ?? [flag];
}

function hasOperands(given: Parts, wanted: Parts, step: Step): boolean {
  let next = 0;
  return wanted.operands.every(({ text: pattern }, position) => {
    const matches = wildcardMatcher(tidy(pattern));
    const found = given.operands.findIndex(({ text }, index) => index >= next && matches(tidy(text)));
    if (found < 0) return false;
    next = found + 1;
    return position > 0 || !isSubcommand(pattern, step) || given.operands.slice(0, found).every(isFlagValue);
  });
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
