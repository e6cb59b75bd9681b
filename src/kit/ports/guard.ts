import type { CallRequest } from "../caller.ts";

/** How to start a shell command that the guard has allowed. */
export interface ShellLaunch {
  file: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  sandboxed: boolean;
  /** For a command that failed with this output: how the sandbox may have caused that. */
  explainFailure?(output: string): Promise<string[]>;
}

export interface ShellRequest extends CallRequest {
  /** Added to `process.env`. */
  env?: NodeJS.ProcessEnv;
  /** The user's own lines to run first, which are not judged. */
  prefix?: string;
}

export interface GuardPort {
  /**
   * Wraps an allowed command as the mode requires. Throws rather than leave out a sandbox that is needed.
   * Give the `callId` and the very command of the `run` effect, so that the user's answer applies.
   * Start the result with exactly the `env` that it carries, in any folder.
   */
  shell(command: string, request: ShellRequest): Promise<ShellLaunch>;
  /** The mode as `/perm` takes it, such as `smart+`. */
  mode(): string;
  /** Whether the mode asks about nothing in the project, as `yolo` does. */
  trustsFully(): boolean;
  setMode(mode: string): void;
}
