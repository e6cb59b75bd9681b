// Which files a search goes through, and what it can print from them.
import type { Options } from "./options.ts";
import type { Arg, Sweep } from "./types.ts";

const PRINTS_NO_LINES = "-l -c -q --files-with-matches --files-without-match --count --quiet --files";
const PRINTS_OTHER_LINES = "-v -f --invert-match --file --passthru --passthrough --search-zip -z";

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

export function ripgrepSweep(options: Options): Sweep {
  const globs = texts(options.values("-g --glob --iglob"));
  const lastInclude = globs.findLastIndex((glob) => !glob.startsWith("!"));
  const included = globs.filter((glob) => !glob.startsWith("!"));
  const excluded = globs.slice(lastInclude + 1).map((glob) => glob.slice(1).replace(/\/(\*\*)?$/, ""));
  const isByName = included.length > 0 && !included.some((glob) => glob.includes("/")) && !hasComputedValue(options);
  // A glob or a type that names a hidden file brings it in.
  const seesHidden = included.length > 0 || options.find("--hidden -. -u --unrestricted -t --type") !== undefined;
  return { only: isByName ? included : undefined, except: excluded, exceptFolders: excluded, skipsHidden: !seesHidden };
}

/** `needles` for a search with these patterns: see {@link Sweep}. */
export function searchNeedles(options: Options, patterns: readonly Arg[]): string[] | undefined {
  return options.find(PRINTS_NO_LINES) ? [] : matchNeedles(options, patterns);
}

/** Texts of which a file must hold one to match. Undefined where any file might. */
export function matchNeedles(options: Options, patterns: readonly Arg[]): string[] | undefined {
  if (options.find(`${PRINTS_OTHER_LINES} -L --files-without-match --files`)) return undefined;
  if (patterns.length === 0 || patterns.some(({ kind }) => kind !== "literal")) return undefined;
  const needles = texts(patterns).flatMap((pattern) => plainStretches(pattern));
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

/** The `-name` tests of a `find`, if every file that it finds must pass one of them. */
export function namesFound(expression: readonly Arg[]): string[] | undefined {
  const words = texts(expression);
  const isNegation = (index: number): boolean => words[index] === "!" || words[index] === "-not";
  const isNameTest = (index: number): boolean => /^-i?name$/.test(words[index] ?? "") && !isNegation(index - 1);
  const widens = (word: string, index: number): boolean => {
    if (word === "-o" || word === "-or") return !isNameTest(index - 2) || !isNameTest(index + 1);
    return word === "," || (word === "(" && isNegation(index - 1));
  };
  const names = words.filter((_word, index) => isNameTest(index - 1));
  return names.length === 0 || words.some(widens) ? undefined : names;
}

function hasComputedValue({ flags }: Options): boolean {
  return flags.some(({ value }) => value !== undefined && value.kind !== "literal");
}

function texts(args: readonly Arg[]): string[] {
  return args.map(({ text }) => text);
}
