// The folders that a command fills, and takes just as well if they are there already and empty.
import { basename, isAbsolute, join, resolve } from "node:path/posix";
import { parseOptions } from "../../kit/process/shell/options.ts";
import type { Arg, Step } from "../../kit/process/shell/types.ts";

import type { Situation } from "./types.ts";

const CLONE_VALUED =
  "-b --branch -o --origin -c --config -j --jobs -u --depth --filter --reference --template --shallow-since";

export function destinationsOf(step: Step): string[] {
  const [program, ...args] = step.words;
  return located(namedBy(basename(program?.text ?? ""), args), step);
}

/** The folders that git removes or moves, which it cannot while they are mounts, or hold one. */
export function departuresOf(step: Step): string[] {
  const command = /^git (worktree (remove|move)|submodule deinit|rm) /.exec(step.text)?.[0];
  return command ? located(parseOptions(step.words.slice(command.trim().split(" ").length)).operands, step) : [];
}

/** `mkdir -p` of a folder that is there writes nothing. */
export function isIdleMkdir({ text }: Step, path: string | undefined, { files }: Situation): boolean {
  return /^mkdir (-v?pv?|--parents) /.test(text) && path !== undefined && files.kind(path) === "folder";
}

function located(args: Arg[], { folders }: Step): string[] {
  const named = args.filter(({ kind }) => kind === "literal");
  return named.flatMap(({ text }) => (isAbsolute(text) ? ["/"] : (folders ?? [])).map((base) => resolve(base, text)));
}

function namedBy(program: string, args: Arg[]): Arg[] {
  if (program === "git") return namedByGit(args);
  if (program === "npm") return namedByNpm(args);
  if (/^python[\d.]*$/.test(program) && args[1]?.text === "venv")
    return parseOptions(args.slice(2), "--prompt").operands;
  const options = parseOptions(args, "-m --mode");
  const acceptsExisting = program === "mkdir" && options.find("-p --parents") && !options.find("-m --mode");
  return acceptsExisting ? options.operands : [];
}

function namedByGit([subcommand, ...args]: Arg[]): Arg[] {
  switch (subcommand?.text) {
    case "worktree":
      return args[0]?.text === "add" ? parseOptions(args, "-b -B --reason").operands.slice(1, 2) : [];
    case "clone":
      return parseOptions(args, CLONE_VALUED).operands.slice(1, 2);
    case "init":
      return parseOptions(args, "-b --initial-branch --template").operands.slice(0, 1);
    default:
      return [];
  }
}

function namedByNpm(args: Arg[]): Arg[] {
  const options = parseOptions(args, "--prefix --registry");
  const [prefix] = options.values("--prefix");
  const installs = /^(i|install|add|update|up|uninstall|rm|remove)$/.test(options.operands[0]?.text ?? "");
  if (!prefix || !installs || !options.find("-g --global")) return [];
  return globalFolders(prefix.text).map((text) => ({ ...prefix, text }));
}

/** Where npm installs packages and their programs. */
export function globalFolders(prefix: string): string[] {
  return [join(prefix, "lib/node_modules"), join(prefix, "bin")];
}
