// Which files git goes through on the disk.
import { type Options, parseOptions } from "./options.ts";
import { isUnsure, matchNeedles, searchNeedles, texts } from "./searches.ts";
import { type Arg, literal, type PathArg, type Sweep } from "./types.ts";

const GREP_VALUED = "-e -f -A -B -C -m --after-context --before-context --context --max-count --max-depth --threads";
const DIFF_VALUED = "-S -G -I -O -l --diff-filter --src-prefix --dst-prefix";
const SUMMARY = /^(--(name-only|name-status|stat|numstat|shortstat|quiet))$/;
const WHOLE_REPOSITORY = ":/";

/** `isPlain` says that no flag before the subcommand changes the repository or how a pathspec is read. */
export function grepSearch(args: readonly Arg[], isPlain: boolean): PathArg & { sweep: Sweep } {
  const options = parseOptions(args, GREP_VALUED);
  const hasPattern = !options.find("-e -f");
  const patterns = hasPattern ? options.operands.slice(0, 1) : options.values("-e");
  const operands = options.operands.slice(hasPattern ? 1 : 0);
  const divider = args.findIndex(({ text }) => text === "--");
  // A `--` before the pattern only ends the flags.
  const isDivided = divider >= 0 && !patterns.some((pattern) => args.indexOf(pattern) > divider);
  const pathspecs = isDivided ? args.slice(divider + 1) : operands;
  const isNegated = options.find("--not") !== undefined;
  const matching = isNegated ? undefined : matchNeedles(options, patterns);
  const namesRevision = pathspecs.length < operands.length;
  const isBeyondIndex = namesRevision || options.find("--recurse-submodules") !== undefined;
  const obeysIgnores = options.find("--untracked --exclude-standard") && !options.find("--no-exclude-standard");
  const scope = scopeOf(pathspecs, isPlain);
  const sweep: Sweep = {
    pathspecs: scope.pathspecs,
    mayNameRevision: !isDivided,
    isTrackedOnly: !options.find("--untracked --no-index"),
    goesBeyondIndex: scope.goesBeyondIndex || isBeyondIndex,
    isGuess: scope.isGuess || isBeyondIndex || Boolean(obeysIgnores) || isUnsure(options, matching),
    needles: matching,
  };
  return { arg: literal("."), use: "read", sweep, needles: isNegated ? undefined : searchNeedles(options, patterns) };
}

/** For the names that `ls-files` prints. */
export function listedFiles(args: readonly Arg[], isPlain: boolean): Sweep {
  const options = parseOptions(args, "-x -X --exclude --exclude-from --format");
  const scope = scopeOf(options.operands, isPlain);
  const isNarrowed = options.flags.some(({ name }) => !/^(-[zco]|--cached|--others)$/.test(name));
  return {
    ...scope,
    isTrackedOnly: !options.find("-o --others"),
    goesBeyondIndex: scope.goesBeyondIndex || options.find("--recurse-submodules --with-tree") !== undefined,
    isGuess: scope.isGuess || isNarrowed,
  };
}

/** `git diff` compares two folders on the disk with `--no-index`, and without it if one is in no repository. */
export function comparedFolders(args: readonly Arg[]): PathArg[] {
  const options = parseOptions(args, DIFF_VALUED);
  const isExplicit = options.find("--no-index") !== undefined;
  if (printsOnlySummary(options) || (!isExplicit && options.operands.length !== 2)) return [];
  const sweep = { unlessInRepository: isExplicit ? undefined : texts(options.operands) };
  return options.operands.map((arg) => ({ arg, use: isExplicit ? "read" : "mention", sweep }));
}

function printsOnlySummary({ flags }: Options): boolean {
  const names = flags.map(({ name }) => name).filter((name) => name !== "--no-index" && name !== "--exit-code");
  return names.length > 0 && names.every((name) => SUMMARY.test(name));
}

function scopeOf(pathspecs: readonly Arg[], isPlain: boolean): Sweep {
  if (isPlain && pathspecs.every(({ kind }) => kind === "literal")) return { pathspecs: texts(pathspecs) };
  return { pathspecs: [WHOLE_REPOSITORY], goesBeyondIndex: !isPlain, isGuess: true };
}
