import type { Caller } from "../../kit/ports/guard.ts";
import type { Mode, NetworkPolicy } from "../modes.ts";
import type { Files } from "../shell/types.ts";
import type { RuleBook } from "./rules.ts";

export type Action = "allow" | "ask" | "deny";

/** Real paths, with links resolved. */
export interface Places {
  project: string;
  home: string;
  agentDir: string;
  /** From the settings: they count as the project. */
  folders: string[];
  temp: string[];
  /** Whether a path outside is free to read: Pi's docs, loaded skills, saved output. */
  isReadable(path: string): boolean;
}

/** Everything that a decision depends on. */
export interface Situation {
  mode: Mode;
  network: NetworkPolicy;
  rules: RuleBook;
  places: Places;
  files: Files;
  env: NodeJS.ProcessEnv;
  tool: string;
  caller: Caller;
  /** Whether a command would run in a working sandbox. */
  sandbox: boolean;
  /** Why the policy settings cannot be trusted. */
  problem?: string;
}

/** One reason not to allow a call outright. */
export interface Objection {
  action: "ask" | "deny";
  reason: string;
  /** The narrowest allow rule that would lift it. */
  rule?: string;
  /** A hidden path that the sandbox must show, once the user agrees. */
  reveals?: string;
  /** The command cannot do this inside the sandbox. */
  leavesSandbox?: boolean;
}

export interface Decision {
  action: Action;
  reason: string;
  objections: Objection[];
  /** Whether its commands run in the sandbox. */
  sandboxed: boolean;
}

export function ask(reason: string, rule?: string): Objection {
  return { action: "ask", reason, rule };
}

export function deny(reason: string): Objection {
  return { action: "deny", reason };
}
