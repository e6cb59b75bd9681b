/** Lets a bounded number of turns run, first come first served, and fewer while a provider pushes back. */
export class Scheduler {
  readonly #ceiling: () => number;
  readonly #queue = new Set<() => void>();
  #running = 0;
  #throttle = Infinity;

  constructor(ceiling: () => number) {
    this.#ceiling = ceiling;
  }

  /** Resolves when a turn may run. Rejects, holding nothing, if `signal` aborts first. */
  acquire(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => {
        this.#queue.delete(admit);
        reject(signal.reason);
      };
      const admit = (): void => {
        signal.removeEventListener("abort", leave);
        resolve();
      };
      signal.addEventListener("abort", leave, { once: true });
      this.#queue.add(admit);
      this.#admit();
    });
  }

  release(): void {
    this.#running--;
    this.#admit();
  }

  /** A rate limit halves the number that may run. */
  slowDown(): void {
    this.#throttle = Math.min(this.#throttle, Math.ceil(this.#running / 2) || 1);
  }

  /** Each good reply allows one more. */
  speedUp(): void {
    this.#throttle++;
    this.#admit();
  }

  #admit(): void {
    for (const admit of this.#queue) {
      if (this.#running >= Math.min(this.#ceiling(), this.#throttle)) return;
      this.#queue.delete(admit);
      this.#running++;
      admit();
    }
  }
}

/** One job's place among the running. It is given up while the job waits for children, or they could never start. */
export class Slot {
  readonly #scheduler: Scheduler;
  readonly #signal: AbortSignal;
  #held = 0;
  #waits = 0;

  constructor(scheduler: Scheduler, signal: AbortSignal) {
    this.#scheduler = scheduler;
    this.#signal = signal;
  }

  async take(): Promise<void> {
    await this.#scheduler.acquire(this.#signal);
    this.#held++;
    if (this.#waits > 0) this.release();
  }

  release(): void {
    for (; this.#held > 0; this.#held--) this.#scheduler.release();
  }

  async lendDuring(wait: Promise<unknown>): Promise<void> {
    this.#waits++;
    this.release();
    try {
      await wait;
    } finally {
      if (--this.#waits === 0 && !this.#signal.aborted) await this.take();
    }
  }
}
