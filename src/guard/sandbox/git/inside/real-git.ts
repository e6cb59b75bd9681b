// One call of the real git, as the command gave it.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";

const VALUED = ["-C", "-c", "--git-dir", "--work-tree", "--namespace"];
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

export class RealGit {
  readonly program: string;
  readonly given: string[];
  readonly subcommand: string;
  readonly args: string[];
  readonly #globals: string[];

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
  }

  /** What another git in the same place prints, or undefined if it fails. */
  ask(...args: string[]): string | undefined {
    const { status, stdout } = this.try(...args);
    return status === 0 ? stdout.replace(/\n$/, "") : undefined;
  }

  try(...args: string[]): { status: number | null; stdout: string; stderr: string } {
    const options = { encoding: "utf8", maxBuffer: MAX_OUTPUT_BYTES } as const;
    return spawnSync(this.program, [...this.#globals, ...args], { ...options, stdio: ["ignore", "pipe", "pipe"] });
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
