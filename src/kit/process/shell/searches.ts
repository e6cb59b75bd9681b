// Which files a search goes through, and what it can print from them.
import type { Options } from "./options.ts";
import type { Arg, Sweep } from "./types.ts";

const PRINTS_NO_LINES = "-l -c -q --files-with-matches --files-without-match --count --quiet --files";
const PRINTS_OTHER_LINES = "-v -f --invert-match --file --passthru --passthrough --search-zip -z";
const FOLLOWED_TESTS = /^-(i?name|type|not|o|or|a|and)$/;

/** An optional group, a group with flags, a character written as a code, or a class that dialects end differently. */
const UNSURE_SYNTAX = /\)[+\\]*[*?{]|\(\?|\\[^\WbBsSwWdD]|\[[^\]]*\\|\[[^\]]*\[[^:]/;
const ESCAPE_OR_CLASS = /\\[^|(){}?]|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]/g;
const OPTIONAL_CHARACTER = /.?(?:\\?[*?+]|\\?\{[^}]*\}?)+/g;

export function grepSweep(options: Options): Sweep | undefined {
  const byAction = texts(options.values("-d --directories")).some((action) => action.startsWith("rec"));
  if (!options.find("-r -R --recursive --dereference-recursive") && !byAction) return undefined;
  const named = (flag: string): string[] =>
    texts(options.flags.flatMap(({ name, value }) => (name === flag && value) || []));
  const [firstFilter] = options.flags.filter(({ name }) => name === "--include" || name === "--exclude");
  // grep takes a file that no filter names, unless the first is an --include. Of two that name it, the last wins.
  const only = firstFilter?.name === "--include" ? named("--include") : undefined;
  const lastInclude = options.flags.findLastIndex(({ name }) => name === "--include");
  const excludes = options.flags.slice(lastInclude + 1).filter(({ name }) => name === "--exclude");
  return {
    only: hasComputedValue(options) ? undefined : only,
    except: texts(excludes.flatMap(({ value }) => value ?? [])),
    exceptFolders: named("--exclude-dir"),
  };
}

/** `needles` for a search with these patterns: see {@link Sweep}. */
export function searchNeedles(options: Options, patterns: readonly Arg[]): string[] | undefined {
  return options.find(PRINTS_NO_LINES) ? [] : matchNeedles(options, patterns);
}

/** Whether a search is taken to match every file only because its pattern is not followed. */
export function isUnsure(options: Options, needles: string[] | undefined): boolean {
  return needles === undefined && !options.find("-v --invert-match --passthru --passthrough");
}

/** Texts of which a file must hold one to match. Undefined where any file might. */
export function matchNeedles(options: Options, patterns: readonly Arg[]): string[] | undefined {
  if (options.find(`${PRINTS_OTHER_LINES} -L --files-without-match --files`)) return undefined;
  if (patterns.length === 0 || patterns.some(({ kind }) => kind !== "literal")) return undefined;
  return needlesOf(texts(patterns));
}

/** The same for bare regular expressions. */
export function needlesOf(patterns: readonly string[]): string[] | undefined {
  const needles = patterns.flatMap((pattern) => plainStretches(pattern));
  return needles.includes("") ? undefined : needles;
}

/** For each alternative of a regular expression in any dialect, the longest plain text that a match holds. */
function plainStretches(pattern: string): string[] {
  if (UNSURE_SYNTAX.test(pattern)) return [""];
  const alternatives = pattern.split("\n").flatMap((line) => line.replace(ESCAPE_OR_CLASS, ".").split(/\\?\|/));
  return alternatives.map((alternative) => {
    const stretches = alternative.replace(OPTIONAL_CHARACTER, ".").split(/[^\w :=,/@#-]/);
    return stretches.reduce((longest, stretch) => (stretch.length > longest.length ? stretch : longest));
  });
}

/** What the tests of a `find` say of the files that it finds. */
export function findSweep(expression: readonly Arg[]): Sweep {
  const words = texts(expression);
  const isNegation = (index: number): boolean => words[index] === "!" || words[index] === "-not";
  const isName = (index: number): boolean => /^-i?name$/.test(words[index] ?? "");
  const isNameTest = (index: number): boolean => isName(index) && !isNegation(index - 1);
  const isBranch = (word: string): boolean => word === "-o" || word === "-or";
  const widens = (word: string, index: number): boolean => {
    if (isBranch(word)) return !isNameTest(index - 2) || !isNameTest(index + 1);
    return word === "," || (word === "(" && isNegation(index - 1));
  };
  if (words.some(widens)) return { isGuess: true };
  const names = words.filter((_word, index) => isNameTest(index - 1));
  const refused = words.filter((_word, index) => isName(index - 1) && isNegation(index - 2) && !isNegation(index - 3));
  const hasBranch = words.some(isBranch);
  return {
    only: names.length > 0 ? names : undefined,
    except: hasBranch ? [] : refused,
    isGuess: words.some((word) => word.startsWith("-") && !FOLLOWED_TESTS.test(word)),
  };
}

export function hasComputedValue({ flags }: Options): boolean {
  return flags.some(({ value }) => value !== undefined && value.kind !== "literal");
}

export function texts(args: readonly Arg[]): string[] {
  return args.map(({ text }) => text);
}
