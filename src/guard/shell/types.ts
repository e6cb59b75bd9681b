/** One word of a command, after expansion. */
export interface Arg {
  /** Its value when `literal`, and otherwise its source text. */
  text: string;
  /** `listed` stands for names printed by a command that was itself judged, such as `git ls-files`. */
  kind: "literal" | "listed" | "unknown";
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
  paths?: { arg: Arg; use: Use }[];
  /** Commands that it starts, each with the folder that it moves to first. */
  runs?: { args: Arg[]; folder?: Arg }[];
  /** Shell source that it runs. */
  script?: Arg;
  /** Variables that it sets for what it runs. */
  sets?: string[];
  /** What it prints, where that is known to be only file names or revisions. */
  prints?: "names";
  /** Other ways to write the same command, for ask and deny rules. */
  spelling?: string;
}

export type Program = (args: Arg[]) => Behaviour;

export interface Access {
  /** Absolute but with links unresolved; undefined when the path is computed at run time. */
  path: string | undefined;
  text: string;
  use: Use;
}

/** One simple command in a command line. */
export interface Step {
  words: Arg[];
  text: string;
  spellings: string[];
  changes?: string;
  risk?: Risk;
  accesses: Access[];
}

export interface Analysis {
  steps: Step[];
  /** The parts that could not be understood. */
  unclear: string[];
}

/** The file system as the analysis and the policy see it. */
export interface Files {
  /** With every link resolved, whether or not the path exists. */
  real(path: string): string;
  kind(path: string): "file" | "folder" | undefined;
  list(folder: string): string[];
}

export function literal(text: string): Arg {
  return { text, kind: "literal" };
}

export function uses(use: Use, args: readonly Arg[]): { arg: Arg; use: Use }[] {
  return args.map((arg) => ({ arg, use }));
}
