// One call of the real git, as the command gave it.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { resolve } from "node:path";
import { type Options, parseOptions } from "../../../../kit/process/shell/options.ts";
import { literal } from "../../../../kit/process/shell/types.ts";
import { VALUED_FLAGS } from "./options.ts";

const VALUED = ["-C", "-c", "--git-dir", "--work-tree", "--namespace"];
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

export class RealGit {
  readonly program: string;
  readonly given: string[];
  readonly subcommand: string;
  readonly args: string[];
  readonly operands: string[];
  /** Where it runs, after any `-C`. */
  readonly folder: string;
  readonly #globals: string[];
  readonly #options: Options;

  constructor(program: string, given: string[]) {
    this.program = program;
    this.given = given;
    let index = 0;
    while (given[index]?.startsWith("-")) index += VALUED.includes(given[index] ?? "") ? 2 : 1;
    this.#globals = given.slice(0, index);
    const [word = "", ...rest] = given.slice(index);
    const alias = /^[\w-]+$/.test(word) ? this.ask("config", "--get", `alias.${word}`) : undefined;
    // An alias that starts a shell calls the real git by itself.
    const [subcommand = word, ...added] = alias && !alias.startsWith("!") ? alias.trim().split(/\s+/) : [];
    this.subcommand = subcommand;
    this.args = [...added, ...rest];
    this.#options = parseOptions(this.args.map(literal), VALUED_FLAGS.get(subcommand));
    this.operands = this.#options.operands.map(({ text }) => (text === "-" ? "@{-1}" : text));
    this.folder = resolve(...this.#globals.filter((_word, at) => this.#globals[at - 1] === "-C"));
  }

  has(flags: string): boolean {
    return this.#options.find(flags) !== undefined;
  }

  value(flags: string): string | undefined {
    return this.#options.values(flags)[0]?.text;
  }

  withArgs(args: string[]): RealGit {
    return new RealGit(this.program, [...this.#globals, this.subcommand, ...args]);
  }

  /** What another git in the same place prints, or undefined if it fails. */
  ask(...args: string[]): string | undefined {
    const { status, stdout } = this.try(...args);
    return status === 0 ? stdout.replace(/\n$/, "") : undefined;
  }

  try(...args: string[]): { status: number | null; stdout: string; stderr: string } {
    const options = { encoding: "utf8", maxBuffer: MAX_OUTPUT_BYTES } as const;
    // What `clean` prints is read by its words.
    const env = args.includes("clean") ? { ...process.env, LC_ALL: "C" } : process.env;
    return spawnSync(this.program, [...this.#globals, ...args], { ...options, env, stdio: ["ignore", "pipe", "pipe"] });
  }

  /** What it prints with `-z`. */
  names(...args: string[]): string[] {
    return (this.ask(...args) ?? "").split("\0").filter(Boolean);
  }

  run(added: NodeJS.ProcessEnv = {}): Promise<number> {
    return runProgram(this.program, this.given, added);
  }
}

/** With this process's input and output. Resolves to its exit code. */
export async function runProgram(program: string, args: string[], added: NodeJS.ProcessEnv = {}): Promise<number> {
  const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, ...added } });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  await once(child, "exit");
  return child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"];
}
