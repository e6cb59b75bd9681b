import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { type Inbox, type Receipt, receipt, receivedIds } from "../kit/owners/inbox.ts";
import { isActive, type Job, type Ledger } from "./ledger.ts";
import { jobReport } from "./report.ts";

/**
 * Gets each result to the main agent once. The proof of delivery is the message or tool result that
 * carries it, in the same session file as the job, so no crash can fall between the two.
 */
export class Delivery {
  readonly #ledger: Ledger;
  readonly #inbox: Inbox;
  /** Jobs handed to the inbox or to a tool result since the last {@link confirm}. */
  readonly #handedOver = new Set<Job>();

  constructor(ledger: Ledger, inbox: Inbox) {
    this.#ledger = ledger;
    this.#inbox = inbox;
  }

  expect(job: Job): void {
    if (!job.delivered) this.#inbox.expect(job.id);
  }

  post(job: Job, options: { batchSize: number; quiet?: boolean }): void {
    if (job.delivered) {
      this.#inbox.withdraw(job.id);
      return;
    }
    this.#handedOver.add(job);
    this.#inbox.post({ id: job.id, text: jobReport(job, this.#ledger, options.batchSize), quiet: options.quiet });
  }

  /** Whether the job has ended and its result has yet to reach the main agent. */
  isWaiting(job: Job): boolean {
    return this.#inbox.has(job.id);
  }

  /** For a tool result that holds these jobs' results: takes them out of the inbox, and gives its `details`. */
  collect(jobs: readonly Job[]): Receipt {
    const ended = jobs.filter((job) => !isActive(job));
    for (const job of ended) {
      this.#inbox.withdraw(job.id);
      this.#handedOver.add(job);
    }
    return receipt(ended.map(({ id }) => id));
  }

  /** Once a run has settled, notes what was delivered: a script's nested tool results leave no other trace. */
  confirm(): void {
    for (const job of this.#handedOver) {
      if (this.isWaiting(job)) continue;
      this.#handedOver.delete(job);
      if (!job.delivered) this.#ledger.update("job", job, { delivered: true });
    }
  }

  /** After a restart, delivers what is still owed, without starting a turn. */
  catchUp(entries: readonly SessionEntry[]): void {
    const received = receivedIds(entries);
    const owed = this.#ledger.all("job").filter((job) => !job.delivered && !received.has(job.id));
    for (const job of owed) this.post(job, { batchSize: owed.length, quiet: true });
    this.#inbox.deliverIfIdle();
  }
}
