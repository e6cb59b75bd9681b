export interface ProcessSummary {
  name: string;
  command: string;
  /** `running`, or how it ended, such as `exited 3`. */
  state: string;
}

export interface ProcessesPort {
  /** Does no I/O. */
  list(): ProcessSummary[];
  /** Stops every managed process, and names those that ended and those that did not in time. */
  stopAll(): Promise<{ stopped: string[]; timedOut: string[] }>;
}
