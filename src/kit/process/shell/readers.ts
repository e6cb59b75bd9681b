// Programs that only read, unless a flag or an operand says otherwise.
import { type Options, parseOptions } from "./options.ts";
import { ripgrepReadsInput, ripgrepSweep } from "./ripgrep.ts";
import { grepSweep, isUnsure, matchNeedles, searchNeedles } from "./searches.ts";
import { type Arg, type Behaviour, listings, literal, type Program, type Sweep, uses } from "./types.ts";

interface Reader {
  /** What its operands are; files that it reads, unless given. */
  operands?: "text" | "list";
  valued?: string;
  /** Flags that write, run something or read files named elsewhere. */
  unsafe?: string;
  /** Flags whose value is a file that it reads, or one that it writes. */
  reads?: string;
  writes?: string;
  /** The first operand is a pattern, unless one of these flags is given. */
  patternUnless?: string;
  /** More operands than this make it write. */
  maxOperands?: number;
  /** Without an operand it looks at the current folder. */
  here?: boolean;
  /** It does so only if it has no input to read. */
  prefersInput?(options: Options): boolean;
  printsNames?(options: Options): unknown;
  /** Which files below a folder it goes through. */
  sweep?(options: Options): Sweep | undefined;
  /** What it prints from a file, unless that can be anything. */
  shows?: "matches" | "nothing";
}

function reader(spec: Reader): Program {
  const valued = [spec.valued, spec.reads, spec.writes].filter(Boolean).join(" ");
  return (args) => {
    const options = parseOptions(args, valued);
    const hasPattern = spec.patternUnless !== undefined && !options.find(spec.patternUnless);
    const operands = options.operands.slice(hasPattern ? 1 : 0);
    const extra = operands.splice(spec.maxOperands ?? operands.length);
    const flag = options.find(`${spec.unsafe ?? ""} ${spec.writes ?? ""}`);
    const canBeMisled = spec.unsafe || spec.writes || spec.maxOperands !== undefined;
    const isComputed = ({ kind }: Arg): boolean =>
      kind === "unknown" || (kind === "listed" && Boolean(spec.writes || spec.maxOperands !== undefined));
    // A computed pattern may split into more words, and so name files.
    const files = [...operands, ...args.filter(({ kind }) => kind === "unknown")];
    const unlessFed = files.length === 0 && spec.prefersInput?.(options);
    if (files.length === 0 && spec.here) files.push(literal("."));
    const patterns = hasPattern ? options.operands.slice(0, 1) : options.values("-e --regexp");
    const sweep = spec.sweep?.(options);
    const isSearch = spec.shows === "matches";
    const needles = isSearch ? searchNeedles(options, patterns) : spec.shows && [];
    const below = spec.operands ? {} : { sweep, needles, unlessFed, isGuess: isSearch && isUnsure(options, needles) };
    const opened = uses(spec.operands === "list" ? "list" : "read", files).map((path) => ({ ...path, ...below }));
    const printsNames = Boolean(spec.printsNames?.(options));
    const matching = isSearch ? matchNeedles(options, patterns) : undefined;
    const listed = {
      ...sweep,
      needles: matching,
      isGuess: sweep?.isGuess || (isSearch && isUnsure(options, matching)),
    };
    return {
      changes:
        (flag && `has ${flag}`) ||
        (extra.length > 0 ? "is given something to change" : undefined) ||
        (canBeMisled && args.some(isComputed) ? "has a computed argument" : undefined),
      paths: [
        ...(spec.operands === "text" ? [] : [...opened, ...uses("write", extra)]),
        ...uses("read", options.values(spec.reads ?? "")),
        ...uses("write", options.values(spec.writes ?? "")),
      ],
      prints: printsNames ? "names" : undefined,
      lists: printsNames ? listings(files, listed) : undefined,
    };
  };
}

function diffSweep(options: Options): Sweep {
  const except = options.values("-x --exclude").map(({ text }) => text);
  return {
    except,
    exceptFolders: except,
    maxDepth: options.find("-r --recursive") ? undefined : 1,
    needles: options.find("-q --brief") ? [] : undefined,
  };
}

const CONTEXT = "-A -B -C -m -e --after-context --before-context --context --max-count --regexp";

const SPECS: Record<string, Reader> = {
  "echo true false : pwd whoami id groups uname uptime arch nproc seq sleep expr tr yes tty locale getconf free cal printenv type which whereis ps pgrep exit return break continue wait":
    { operands: "text" },
  "basename dirname": { operands: "text" },
  "cat tac rev nl od strings column fold fmt expand unexpand paste comm join cmp": {},
  hexdump: { valued: "-n -s -e", reads: "-f" },
  "md5sum sha1sum sha256sum sha512sum shasum cksum b2sum": { unsafe: "-c --check", shows: "nothing" },
  "head tail": { valued: "-n -c --lines --bytes" },
  cut: { valued: "-d -f -c -b --delimiter --fields" },
  wc: { unsafe: "--files0-from", shows: "nothing" },
  base64: { valued: "-w", reads: "-i", writes: "-o --output" },
  diff: { valued: "-U -x -I --exclude --label", reads: "--from-file --to-file -X --exclude-from", sweep: diffSweep },
  sort: {
    valued: "-k -t -S --key --field-separator",
    writes: "-o --output -T --temporary-directory",
    unsafe: "--compress-program --files0-from",
  },
  uniq: { valued: "-f -s -w", maxOperands: 1 },
  xxd: { valued: "-l -s -c -g", maxOperands: 1 },
  file: { operands: "list", unsafe: "-C --compile -f --files-from -m --magic-file" },
  ls: {
    operands: "list",
    valued: "-I --ignore",
    here: true,
    printsNames: ({ flags }) => flags.length === 0,
    sweep: () => ({ skipsHidden: true, maxDepth: 1 }),
  },
  stat: { operands: "list", valued: "-c --format --printf" },
  du: { operands: "list", valued: "-d --max-depth --exclude", unsafe: "--files0-from", here: true },
  df: { operands: "text" },
  "realpath readlink": { operands: "list" },
  tree: { operands: "list", valued: "-L -I -P", writes: "-o", unsafe: "-R --fromfile", here: true },
  date: { operands: "text", unsafe: "-s --set", valued: "-d --date -r -I", reads: "-f --file" },
  hostname: { operands: "text", unsafe: "-F --file -b --boot", maxOperands: 0 },
  "grep egrep fgrep": {
    valued: `${CONTEXT} -d -D --directories --include --exclude --exclude-dir`,
    reads: "-f --file --exclude-from",
    patternUnless: "-e --regexp -f --file",
    here: true,
    printsNames: (options) => options.find("-l -L --files-with-matches") && !options.find("--label"),
    sweep: grepSweep,
    shows: "matches",
  },
  rg: {
    valued: `${CONTEXT} -g -t -T -r -M -d -j -E --glob --iglob --type --type-not --type-add --replace --max-depth --max-columns --sort --color`,
    reads: "-f --file --ignore-file",
    unsafe: "--pre --hostname-bin",
    patternUnless: "-e --regexp -f --file --files",
    here: true,
    printsNames: (options) => options.find("-l --files --files-with-matches"),
    prefersInput: ripgrepReadsInput,
    sweep: ripgrepSweep,
    shows: "matches",
  },
  "fd fdfind": {
    operands: "list",
    valued: "-e -t -d -E -S --extension --type --max-depth --exclude",
    reads: "--search-path --base-directory -C",
    unsafe: "-x -X --exec --exec-batch",
    patternUnless: "",
    here: true,
    printsNames: (options) => !options.find("--format --path-separator"),
    sweep: (options) => ({ skipsHidden: !options.find("-H -u --hidden --unrestricted"), isGuess: true }),
  },
  jq: { reads: "-f --from-file -L", patternUnless: "-f --from-file" },
};

const BASE = new Map(
  Object.entries(SPECS).flatMap(([names, spec]) => names.split(" ").map((name) => [name, reader(spec)] as const)),
);

/** A reader with one more condition. */
function refine(name: string, objection: (args: Arg[]) => string | false | undefined): [string, Program] {
  return [name, (args) => withObjection(BASE.get(name)?.(args) ?? {}, objection(args))];
}

function withObjection(behaviour: Behaviour, objection: string | false | undefined): Behaviour {
  return objection ? { ...behaviour, changes: objection } : behaviour;
}

function test(args: Arg[]): Behaviour {
  const tested = args.filter((_arg, index) => /^-[a-hkprsuwxLOGS]$/.test(args[index - 1]?.text ?? ""));
  // `-v` evaluates an array index, which can hold a command.
  const evaluates = args.some(({ text, kind }) => text === "-v" || text === "-R" || kind === "unknown");
  return { paths: uses("list", tested), changes: evaluates ? "has a computed argument" : undefined };
}

/** `jq --arg name value` takes two words, which getopt cannot express. */
function jq(args: Arg[]): Behaviour {
  const isPair = (index: number): boolean => /^--(arg|argjson|rawfile|slurpfile)$/.test(args[index]?.text ?? "");
  const rest = args.filter((_arg, index) => !isPair(index) && !isPair(index - 1) && !isPair(index - 2));
  const files = args.filter((_arg, index) => /^--(raw|slurp)file$/.test(args[index - 2]?.text ?? ""));
  return BASE.get("jq")?.([...rest, ...files, ...args.filter(({ kind }) => kind === "unknown")]) ?? {};
}

export const READERS: ReadonlyMap<string, Program> = new Map([
  ...BASE,
  ["test", test],
  ["[", test],
  ["jq", jq],
  refine("printf", ([first]) => first && (first.kind !== "literal" || /^-v/.test(first.text)) && "may set a variable"),
  refine("wait", (args) => args.some(({ text }) => text.startsWith("-")) && "may set a variable"),
  refine("date", (args) => {
    const { operands } = parseOptions(args, "-d --date -r -I -f");
    return operands.some(({ text }) => !text.startsWith("+")) && "sets the clock";
  }),
  refine("set", (args) => {
    const isPlain = ({ text }: Arg): boolean => /^([-+][euxo]+|pipefail|errexit|nounset)$/.test(text);
    return !args.every(isPlain) && "changes how the shell behaves";
  }),
]);
