// What the plain shell and the rig have in common.

export const STEP_LIMIT_SECONDS = 60;

export interface Outcome {
  /** Undefined if the command did not run to its end. */
  code: number | undefined;
  output: string;
  /** The result says that the sandbox stopped something, or that the command was refused. */
  isTold: boolean;
  /** It still grows if a question comes after the command's end. */
  questions: string[];
}

export interface Twin {
  run(command: string): Promise<Outcome>;
  /** Also ends what the commands left running. */
  close(): Promise<void>;
}
