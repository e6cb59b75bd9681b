import type { Effect } from "../effects.ts";

/** On whose behalf something runs. */
export interface Caller {
  cwd: string;
  /** Set for a child agent, which is refused credentials in every mode. */
  child?: {
    /** Labels its questions. */
    name: string;
    /** Its own worktree, which then takes the place of the project. */
    root?: string;
    /** Its role may not change anything: only reads and read-only commands pass. */
    readOnly?: boolean;
    /** Absolute files, folders or globs that it may write; without them, the whole project. */
    writeScope?: string[];
  };
}

export interface GuardRequest {
  tool: string;
  /** Within one call, what the user has allowed is not asked again. */
  callId?: string;
  caller: Caller;
  signal?: AbortSignal;
}

/** `reason` is written for the model and names the way out. */
export type Verdict = { allowed: true } | { allowed: false; reason: string };

/** How to start a shell command that the guard has allowed. */
export interface ShellLaunch {
  file: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  sandboxed: boolean;
  /** For a command that failed with this output: how the sandbox may have caused that. */
  explainFailure?(output: string): Promise<string[]>;
}

export interface ShellRequest extends GuardRequest {
  /** Added to `process.env`. */
  env?: NodeJS.ProcessEnv;
  /** The user's own lines to run first, which are not judged. */
  prefix?: string;
}

export interface GuardPort {
  /** Judges effects that turn up while a tool runs, such as a redirect, asking the user if need be. */
  authorize(effects: Effect[], request: GuardRequest): Promise<Verdict>;
  /** Judges a whole tool call that does not pass through this Pi session's `tool_call`: a child agent's. */
  authorizeCall(input: Record<string, unknown>, request: GuardRequest): Promise<Verdict>;
  /**
   * Wraps an allowed command as the mode requires. Throws rather than leave out a sandbox that is needed.
   * Give the `callId` and the very command of the `run` effect, so that the user's answer applies.
   * Start the result with exactly the `env` that it carries, in any folder.
   */
  shell(command: string, request: ShellRequest): Promise<ShellLaunch>;
  /** The mode as `/perm` takes it, such as `smart+`. */
  mode(): string;
  setMode(mode: string): void;
}
