// A check after an edit: in the edit's result if it is quick, and otherwise through the inbox.
import { randomUUID } from "node:crypto";
import type { Caller } from "../../kit/caller.ts";
import { errorMessage } from "../../kit/output/text.ts";
import type { Call } from "../../kit/owners/calls.ts";
import type { Inbox } from "../../kit/owners/inbox.ts";
import { abortable } from "./connection.ts";
import { shortPath } from "./format.ts";
import { type Baseline, type Findings, newErrors } from "./new-errors.ts";
import type { Pool } from "./pool.ts";
import type { Server } from "./server.ts";
import { stampOf } from "./sources.ts";

export interface Edit {
  call: Call;
  server: Server;
  file: string;
  before: Baseline | undefined;
}

/** A check whose result the agent has yet to get. */
interface Owed extends Edit {
  id: string;
  inbox: Inbox;
  controller: AbortController;
  /** The file as the edit left it. */
  stamp: string | undefined;
  isRunning: boolean;
}

const LATE_LIMIT_MS = 60_000;
const MAX_ROUNDS = 3;

export class EditChecks {
  readonly #pool: Pool;
  readonly #owed = new Set<Owed>();

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  /** Takes back what is owed for a file, to one agent or to all. Returns the baseline of the edit that it was about. */
  withdraw(file: string, caller?: Caller): Baseline | undefined {
    const owed = [...this.#owed].filter(
      (check) => check.file === file && (!caller || check.call.caller.child?.name === caller.child?.name),
    );
    const undelivered = owed.find(isUndelivered);
    for (const check of owed) {
      this.#owed.delete(check);
      check.controller.abort();
      check.inbox.withdraw(check.id);
    }
    return undelivered?.before;
  }

  /** The text to add to the edit's result. */
  async start(edit: Edit): Promise<string> {
    const { kit, settings } = this.#pool;
    const { call, server, file } = edit;
    const { name } = server.placement.route;
    const owed: Owed = {
      ...edit,
      // The errors of an edit that was never reported are still new.
      before: this.withdraw(file) ?? edit.before,
      id: `lsp-${randomUUID()}`,
      inbox: kit.inbox.of(call.ctx),
      controller: new AbortController(),
      stamp: stampOf(file),
      isRunning: true,
    };
    const findings = this.#find(owed);
    const quick = await abortable(findings, AbortSignal.timeout(settings.afterEditMs)).catch(() => undefined);
    // This edit may have mended what another one's result, still in the inbox, reports.
    for (const other of [...this.#owed].filter((check) => !check.isRunning)) {
      if (!isUndelivered(other)) this.#owed.delete(other);
      else if (other.server === server) this.#deliver(other, this.#find(other));
    }
    if (quick) return quick.text;
    this.#deliver(owed, findings);
    return `Not checked by ${name} yet: it took over ${settings.afterEditMs} ms. The result will follow.`;
  }

  #deliver(owed: Owed, findings: Promise<Findings>): void {
    const { id, inbox, file, call, server, controller, stamp } = owed;
    owed.isRunning = true;
    this.#owed.add(owed);
    inbox.withdraw(id);
    inbox.expect(id);
    this.#pool.kit.lifetime.background(async () => {
      const { text, hasErrors } = await findings;
      owed.isRunning = false;
      if (controller.signal.aborted) return;
      const verdict = text || `${server.placement.route.name} finds no new errors.`;
      inbox.post({
        id,
        text: `Check of your edit to ${shortPath(file, call.caller.cwd)}: ${verdict}`,
        // After Escape, an error must not start the agent again.
        quiet: !hasErrors || call.signal?.aborted,
        isStale: () => stampOf(file) !== stamp,
      });
    });
  }

  /** Never rejects: a failure is a finding too. */
  async #find({ server, file, before, call, controller }: Owed): Promise<Findings> {
    const deadline = AbortSignal.timeout(LATE_LIMIT_MS);
    const signal = AbortSignal.any([deadline, controller.signal]);
    try {
      for (let round = 0; round < MAX_ROUNDS; round++) {
        const findings = await server.run(
          async (limits) => {
            const found = await newErrors(server, file, before, call.caller.cwd, limits);
            return found.hasErrors && (await server.documents.hasChangedBeside(file, limits.signal))
              ? undefined
              : found;
          },
          signal,
          LATE_LIMIT_MS,
        );
        if (findings) return findings;
      }
      throw new Error("the project kept changing");
    } catch (error) {
      const why = deadline.aborted ? `it took over ${LATE_LIMIT_MS / 1000} s` : errorMessage(error);
      return { text: `Not checked by ${server.placement.route.name}: ${why}. Use lsp_diagnostics.`, hasErrors: false };
    }
  }
}

function isUndelivered({ isRunning, inbox, id }: Owed): boolean {
  return isRunning || inbox.has(id);
}
