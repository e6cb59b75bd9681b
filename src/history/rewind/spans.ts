// When to take a snapshot: before the first change of a stretch of the agents' work, and after its last.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { mayChangeFiles } from "../../kit/effects.ts";
import type { Call } from "../../kit/owners/calls.ts";
import type { Lifetime } from "../../kit/owners/lifetime.ts";
import { Queue } from "../../kit/process/queue.ts";

type Recording = (moment: "before" | "after", ctx: ExtensionContext) => Promise<void>;

export class WorkSpans {
  readonly #lifetime: Lifetime;
  readonly #record: Recording;
  /** Children's calls that may be changing files now. A child can work on while the main agent is idle. */
  readonly #childCalls = new Set<Call>();
  #isOpen = false;
  /** Snapshots are taken in order, and parallel calls all wait for the latest. */
  readonly #snapshots = new Queue();

  constructor(lifetime: Lifetime, record: Recording) {
    this.#lifetime = lifetime;
    this.#record = record;
  }

  async begin(call: Call): Promise<undefined> {
    const { ctx } = this.#lifetime;
    const { child } = call.caller;
    if (!ctx || !mayChangeFiles(call.effects) || child?.root || child?.readOnly) return;
    const canBeRewound = ctx.hasUI || ctx.sessionManager.getSessionFile() !== undefined;
    // What a slash command runs between two prompts is the user's doing.
    if (!canBeRewound || (!child && ctx.isIdle())) return;
    if (child && call.origin === "tool") this.#childCalls.add(call);
    await this.#mark("before");
  }

  async end(call: Call): Promise<undefined> {
    this.#childCalls.delete(call);
    if (call.caller.child && this.#lifetime.ctx?.isIdle()) await this.settle();
  }

  /** The main agent has nothing more to do. */
  async settle(): Promise<void> {
    if (!this.#hasWorkingChild()) await this.#mark("after");
  }

  async nextPrompt(): Promise<void> {
    await this.#mark("after");
    if (this.#hasWorkingChild()) await this.#mark("before");
  }

  #hasWorkingChild(): boolean {
    // A call that was stopped before it ran has no result.
    for (const call of this.#childCalls) if (call.signal?.aborted) this.#childCalls.delete(call);
    return this.#childCalls.size > 0;
  }

  #mark(moment: "before" | "after"): Promise<void> {
    const { ctx } = this.#lifetime;
    const opens = moment === "before";
    const isNew = this.#isOpen !== opens;
    this.#isOpen = opens;
    return this.#snapshots.run(() => (ctx && isNew ? this.#record(moment, ctx) : undefined));
  }
}
