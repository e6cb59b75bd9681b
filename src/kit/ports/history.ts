export interface HistoryPort {
  /** Runs a change that a slash command makes to the project, so that `/rewind` undoes it like an agent's. */
  cover<Outcome>(work: () => Promise<Outcome>): Promise<Outcome>;
}
