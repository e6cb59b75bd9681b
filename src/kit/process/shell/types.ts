/** One word of a command, after expansion. */
export interface Arg {
  /** Its value when `literal`, and otherwise its source text. */
  text: string;
  /** `listed` stands for names printed by a command that was itself judged, such as `git ls-files`. */
  kind: "literal" | "listed" | "unknown";
  /** Where the names of a `listed` word were found. */
  among?: Listing[];
  /** Its offset in the command line, if it stands there just as it is, with no quote or expansion. */
  at?: number;
}

/** Which of the files below a folder a command goes through. What is left out does not narrow it. */
export interface Sweep {
  /** Globs of file names. */
  only?: string[];
  except?: string[];
  exceptFolders?: string[];
  skipsHidden?: boolean;
  /** ripgrep's `--glob`s, of which the last that matches wins. */
  globs?: { text: string; ignoresCase?: boolean }[];
  /** It passes over what `.gitignore` and its like name, as ripgrep does. */
  obeysIgnoreFiles?: boolean;
  /** git's, which say where it looks from the root, be that above it. */
  pathspecs?: string[];
  /** The first of those may be a revision, as no `--` says otherwise. */
  mayNameRevision?: boolean;
  /** It goes through the folder only if the repository that it runs in does not hold all of these. */
  unlessInRepository?: string[];
  /** The command narrows it further, in a way that is not followed. */
  isGuess?: boolean;
  /** Only the files that git tracks. */
  isTrackedOnly?: boolean;
  /** Among those are files that the index does not list: those of a revision or a submodule. */
  goesBeyondIndex?: boolean;
  maxDepth?: number;
  /** It prints from a file only if that holds one of these texts, in any letter case. */
  needles?: string[];
}

export interface Listing {
  root: Arg;
  sweep: Sweep;
}

/** A word that a program takes for a path. */
export interface PathArg {
  arg: Arg;
  use: Use;
  /** If it is a folder, the files below it are read too. */
  sweep?: Sweep;
  /** The program reads a pipe or a file on its standard input instead, if it has one. */
  unlessFed?: boolean;
  /** It is not known whether the program prints from a file. */
  isGuess?: boolean;
  /** As in {@link Sweep}. Empty for a program that prints nothing of what it reads, such as `wc`. */
  needles?: string[];
}

/**
 * How a command uses a path. `list` sees only names and sizes. `mention` is a word given to a program
 * that we do not know: it counts as a read if it names something that exists.
 */
export type Use = "list" | "read" | "mention" | "write" | "remove" | "redirect";

export type Risk = "destroys" | "publishes" | "elevates";

/** What one program does with its arguments. */
export interface Behaviour {
  /** Why it may do more than read; undefined when it only reads. */
  changes?: string;
  risk?: Risk;
  /** Words that make it destroy uncommitted work if they name a file, and not a branch. */
  overwrites?: Arg[];
  paths?: PathArg[];
  /** Commands that it starts, each with the folder that it moves to first. */
  runs?: { args: Arg[]; folder?: Arg }[];
  /** Shell source that it runs. */
  script?: Arg;
  /** Variables that it sets for what it runs. */
  sets?: string[];
  /** What it prints, where that is known to be only file names or revisions. */
  prints?: "names";
  /** Where it finds the names that it prints. */
  lists?: Listing[];
  /** Other ways to write the same command, for ask and deny rules. */
  spelling?: string;
}

export type Program = (args: Arg[]) => Behaviour;

export interface Access {
  /** Absolute but with links unresolved; undefined when the path is computed at run time. */
  path: string | undefined;
  text: string;
  use: Use;
  sweep?: Sweep;
  /** The folder that the command runs in, if that is known. */
  cwd?: string;
}

/** One simple command in a command line. */
export interface Step {
  words: Arg[];
  text: string;
  spellings: string[];
  changes?: string;
  risk?: Risk;
  accesses: Access[];
  /** Every folder that it may run in; undefined when that cannot be told. */
  folders: readonly string[] | undefined;
  /** Whether a pipe or a redirection gives it its input. */
  isFed: boolean;
  /** The here-document or here-string that it is given. */
  document?: string;
}

export interface ParsedCommand {
  steps: Step[];
  /** The parts that could not be understood. */
  unclear: string[];
}

export function literal(text: string): Arg {
  return { text, kind: "literal" };
}

export function uses(use: Use, args: readonly Arg[]): PathArg[] {
  return args.map((arg) => ({ arg, use }));
}

export function unknown(text: string): Arg {
  return { text, kind: "unknown" };
}

/** The names that a command prints after looking below these roots. */
export function listings(roots: readonly Arg[], sweep: Sweep): Listing[] {
  return roots.flatMap((root) => root.among ?? { root, sweep });
}
