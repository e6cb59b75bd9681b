import type { ShellLaunch } from "../../kit/ports/guard.ts";
import { Queue } from "../../kit/process/queue.ts";
import { abortable, Connection } from "./connection.ts";
import { Documents } from "./documents.ts";
import type { Placement } from "./placement.ts";

/** The project changed in a way that this server cannot be trusted to follow. */
export class OutdatedServer extends Error {}

export interface Limits {
  /** Ends the job. */
  signal: AbortSignal;
  /** Aborts earlier, while there is still time to answer with a doubt instead of waiting longer. */
  patience: AbortSignal;
}

const PATIENT_SHARE = 0.8;

/** A running language server. It does one job at a time, so that no job sees another's text. */
export class Server {
  readonly placement: Placement;
  readonly connection: Connection;
  readonly documents: Documents;
  /** The state of the project that the compiler last saw, for a server that runs one. */
  builtGeneration: number | undefined;
  readonly #queue = new Queue();

  constructor(placement: Placement, launch: ShellLaunch) {
    this.placement = placement;
    this.connection = new Connection(placement, launch);
    this.documents = new Documents(this.connection, placement);
    this.#queue.run(() => this.connection.ready).catch(() => {});
  }

  /** Runs `job` once the server knows what is on disk. */
  async run<Result>(job: (limits: Limits) => Promise<Result>, outer: AbortSignal, timeoutMs: number): Promise<Result> {
    const { ended } = this.connection;
    const signal = AbortSignal.any([outer, ended]);
    const patience = AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(timeoutMs * PATIENT_SHARE))]);
    const turn = this.#queue.run(async () => {
      signal.throwIfAborted();
      if (await this.documents.refresh(signal)) return job({ signal, patience });
      throw new OutdatedServer("the project changed too much for the running server");
    });
    return abortable(turn, signal);
  }
}
