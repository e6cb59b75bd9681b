import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { yieldConflictingFlags } from "../pi-internals/flag-conflicts.ts";

export interface Flag {
  name: string;
  description: string;
  type?: "string" | "boolean";
  /** An alias: it works, but `--help` does not list it. */
  hidden?: boolean;
}

export function isTyped(flag: string): boolean {
  return process.argv.some((arg) => arg === `--${flag}` || arg.startsWith(`--${flag}=`));
}

/** Command-line flags. Pi exits on one that two packages register, so ours give way. */
export class Flags {
  readonly #pi: ExtensionAPI;
  readonly all: Flag[] = [];
  /** Flags left to another package, with its path. */
  readonly yielded = new Map<string, string>();

  constructor(pi: ExtensionAPI) {
    this.#pi = pi;
  }

  add(flag: Flag): void {
    this.all.push(flag);
    const { name, description } = flag;
    const isHelp = process.argv.includes("--help") || process.argv.includes("-h");
    if (flag.hidden && isHelp) return;
    yieldConflictingFlags((conflicting, owner) => this.yielded.set(conflicting, owner));
    this.#pi.registerFlag(
      name,
      flag.type === "boolean" ? { description, type: "boolean" } : { description, type: "string" },
    );
  }

  /** The value typed, from session start on; undefined when absent or another package's. */
  get(name: string): string | boolean | undefined {
    return this.#pi.getFlag(name);
  }
}
