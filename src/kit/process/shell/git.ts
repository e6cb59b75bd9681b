import { comparedFolders, grepSearch, listedFiles } from "./git-sweeps.ts";
import { type Options, parseOptions } from "./options.ts";
import { type Arg, type Behaviour, listings, literal, type Risk, type Sweep, uses } from "./types.ts";

const INSPECTS = new Set(
  "status log diff show rev-parse rev-list ls-files ls-tree cat-file grep blame annotate shortlog describe merge-base name-rev show-ref show-branch for-each-ref count-objects check-ignore check-attr diff-tree diff-index diff-files range-diff cherry whatchanged version var".split(
    " ",
  ),
);
const NAMES_ONLY = new Set(["status", "ls-files", "ls-tree", "check-ignore", "check-attr", "rev-parse"]);
const HARMLESS_GLOBAL = /^(-C|-P|--no-pager|--no-optional-locks|--literal-pathspecs|--version|-v)$/;
const HARMLESS_CONFIG = /^(color\.\w+=\w+|core\.quotepath=\w+|core\.pager=(cat)?)$/i;
const LISTING_VALUED = "--contains --no-contains --merged --no-merged --points-at --sort --format";
const LISTING = `${LISTING_VALUED} -l --list -a --all -r --remotes -v --verbose --show-current --color --no-color --column -i`;

function onlyLists(options: Options, alsoAllowed?: RegExp): boolean {
  const isListing = (name: string): boolean => LISTING.split(" ").includes(name) || Boolean(alsoAllowed?.test(name));
  const named = options.flags.map(({ name }) => name);
  return named.every(isListing) && (options.operands.length === 0 || named.includes("-l") || named.includes("--list"));
}

function onlyReads(subcommand: string, args: Arg[]): boolean {
  const options = parseOptions(args, LISTING_VALUED);
  const [action = ""] = options.operands.map(({ text }) => text);
  if (args.some(({ kind }) => kind === "unknown") || options.find("--output --ext-diff --help")) return false;
  if (subcommand === "grep") return !options.find("-O --open-files-in-pager");
  if (INSPECTS.has(subcommand)) return true;
  switch (subcommand) {
    case "branch":
      return onlyLists(options);
    case "tag":
      return onlyLists(options, /^-[n\d]$/);
    case "clean":
      return options.flags.every(({ name }) => /^(-[ndxXf]|--dry-run)$/.test(name)) && !riskOf(subcommand, args);
    case "remote":
      return action === "" || action === "get-url";
    case "stash":
    case "worktree":
    case "notes":
      return ["list", "show"].includes(args[0]?.text ?? "");
    case "submodule":
      return action === "status";
    case "reflog":
      return !options.operands.some(({ text }) => ["expire", "delete", "drop", "write"].includes(text));
    case "symbolic-ref":
      return options.operands.length === 1 && !options.find("-d --delete");
    case "config": {
      const isQuery = ({ name }: { name: string }): boolean =>
        /^(-l|--(list|get|get-all|get-regexp|global|local|system|show-origin|show-scope|name-only|bool))$/.test(name);
      const getsOne = options.operands.length === 1 && action.includes(".");
      const leads = /^(get|list|-l|--list|--get(-all|-regexp)?)$/;
      const first = args.find(({ text }) => !/^--(global|local|system|show-\w+)$/.test(text));
      return options.flags.every(isQuery) && (getsOne || leads.test(first?.text ?? ""));
    }
    default:
      return false;
  }
}

function riskOf(subcommand: string, args: Arg[]): Risk | undefined {
  const options = parseOptions(args, "-b -B -c -C -e -s --source");
  const [action = ""] = options.operands.map(({ text }) => text);
  const destroys = (condition: unknown): Risk | undefined => (condition ? "destroys" : undefined);
  switch (subcommand) {
    case "push":
    case "send-email":
      return "publishes";
    case "reset":
      return destroys(options.find("--hard --merge"));
    case "clean":
      return destroys(!options.find("-n --dry-run") || options.find("--no-dry-run"));
    case "restore":
      return destroys(!options.find("-S --staged") || options.find("-W --worktree"));
    case "checkout": {
      const namesPaths = args.some(({ text }) => text === "--") || options.operands.length > 1;
      return destroys(options.find("-f --force") || namesPaths || /^\.\.?(\/|$)|^:|\/$|\*/.test(action));
    }
    case "switch":
      return destroys(options.find("-f --force --discard-changes"));
    case "stash":
      return destroys(action === "drop" || action === "clear");
    case "rm":
      return destroys(options.find("-f --force") && !options.find("--cached"));
    case "worktree":
      return destroys(action === "remove" && options.find("-f --force"));
    default:
      return undefined;
  }
}

/** Where the names that a subcommand prints are found. */
function listingOf(subcommand: string, args: Arg[], isPlain: boolean): Sweep | undefined {
  if (subcommand === "grep") return grepSearch(args, isPlain).sweep;
  if (subcommand === "ls-files") return listedFiles(args, isPlain);
  if (subcommand !== "diff") return undefined;
  return { isTrackedOnly: !args.some(({ text }) => text === "--no-index"), isGuess: true };
}

export function git(all: Arg[]): Behaviour {
  const global = parseOptions(all, "-C -c --git-dir --work-tree --namespace", { stopAtOperand: true });
  const [name, ...args] = global.operands;
  const subcommand = name?.text ?? "version";
  const isHarmless = global.flags.every(({ name: flag, value }) =>
    flag === "-c" ? HARMLESS_CONFIG.test(value?.text ?? "") : HARMLESS_GLOBAL.test(flag),
  );
  const [folder] = global.values("-C");
  const firstMove = all.findIndex(({ text }) => text === "-C");
  if (folder && all[firstMove + 1] === folder) {
    return { runs: [{ args: [literal("git"), ...all.toSpliced(firstMove, 2)], folder }] };
  }

  const reads = isHarmless && !folder && onlyReads(subcommand, args);
  const options = parseOptions(args, "-m --message --grep --author --format -e -S -G");
  const operands = options.operands.slice(subcommand === "grep" && !options.find("-e -f") ? 1 : 0);
  // `HEAD:.env` names a file too.
  const named = operands.map((arg) => ({ ...arg, text: arg.text.replace(/^[\w/.~^@{}-]*:(?!\/)/, "") }));
  const isPlain = isHarmless && !global.find("--literal-pathspecs");
  const listing = listingOf(subcommand, args, isPlain);
  const printsNames =
    ["ls-files", "merge-base"].includes(subcommand) ||
    (subcommand === "rev-parse" && args.every(({ text }) => /^(HEAD[~^\d]*|--short|--abbrev-ref)$/.test(text))) ||
    (subcommand === "diff" && options.find("--name-only")) ||
    (subcommand === "grep" && options.find("-l"));
  return {
    changes: reads ? undefined : "is not known to be read-only",
    risk: riskOf(subcommand, args),
    overwrites: subcommand === "checkout" ? parseOptions(args, "-b -B --orphan").operands : [],
    spelling: ["git", ...global.operands.map(({ text }) => text)].join(" "),
    prints: printsNames && !options.find("--format --line-prefix") ? "names" : undefined,
    lists: listing && listings([literal(".")], listing),
    paths: [
      ...(subcommand === "grep" ? [grepSearch(args, isPlain)] : []),
      ...(subcommand === "diff" ? comparedFolders(args) : []),
      ...uses("list", [literal(".")]),
      ...uses("mention", NAMES_ONLY.has(subcommand) ? [] : named),
      ...uses("read", options.values("--contents --file")),
    ],
  };
}
