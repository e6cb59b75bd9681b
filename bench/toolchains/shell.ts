// The user's own shell: bash, with nothing around it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../../test/harness/home.ts";
import { type Outcome, STEP_LIMIT_SECONDS, type Twin } from "./twin.ts";

/** Whether the group still had a process. */
function signalGroup(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-id, signal);
  } catch {
    return false;
  }
}

export class Shell implements Twin {
  readonly #home: Home;
  readonly #folder: string;
  /** The process groups of commands that left something running. */
  readonly #groups: number[] = [];

  constructor(home: Home, folder = home.project) {
    this.#home = home;
    this.#folder = folder;
  }

  async run(command: string): Promise<Outcome> {
    // A pipe would stay open for as long as a background process runs.
    const log = join(this.#home.root, "output.log");
    const file = openSync(log, "a");
    const child = spawn("bash", ["-c", command], {
      cwd: this.#folder,
      env: this.#home.env,
      stdio: ["ignore", file, file],
      detached: true,
      timeout: STEP_LIMIT_SECONDS * 1000,
    });
    closeSync(file);
    await once(child, "exit");
    if (child.pid && signalGroup(child.pid, 0)) this.#groups.push(child.pid);
    const output = readFileSync(log, "utf8");
    rmSync(log);
    return { code: child.exitCode ?? undefined, output, isTold: false, questions: [] };
  }

  async close(): Promise<void> {
    for (const group of this.#groups.splice(0)) signalGroup(group, "SIGKILL");
  }
}
