// Hooks that nothing waits for. What they have to say reaches the model through the inbox.
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../../kit/owners/kit.ts";
import { say } from "../../kit/ui/say.ts";
import type { Hook } from "./definitions.ts";
import { blocksOf, contextOf, MAX_CONTINUATIONS } from "./notes.ts";
import type { Reply } from "./runner.ts";

const MAX_RUNNING = 32;
const GRACE_MS = 1500;

export class Background {
  /** The session's context while it ends, when the kit has already let go of it. */
  closing: ExtensionContext | undefined;
  /** Since the last prompt. */
  wakes = 0;
  readonly #kit: Kit;
  readonly #running = new Set<Promise<unknown>>();
  readonly #ended = new AbortController();

  constructor(kit: Kit) {
    this.#kit = kit;
  }

  start(hook: Hook, run: (ended: AbortSignal) => Promise<Reply>): void {
    if (this.#running.size >= MAX_RUNNING) {
      this.#warn(`A ${hook.event} hook was skipped: ${MAX_RUNNING} still run in the background. Give them a timeout.`);
      return;
    }
    this.#kit.lifetime.background(async () => {
      const running = run(this.#ended.signal);
      this.#running.add(running);
      this.#deliver(hook, await running.finally(() => this.#running.delete(running)));
    });
  }

  /** Gives those that still run a moment, so that the last event of `pi -p` is not lost. */
  async end(): Promise<void> {
    const waited = new AbortController();
    await Promise.race([Promise.allSettled(this.#running), delay(GRACE_MS, undefined, { signal: waited.signal })]);
    waited.abort();
    this.#ended.abort();
    await Promise.allSettled(this.#running);
  }

  #deliver({ pace }: Hook, reply: Reply): void {
    const wantsWake = pace === "wakes" && reply.block !== undefined;
    const wakes = wantsWake && this.wakes++ < MAX_CONTINUATIONS;
    if (wantsWake && !wakes) {
      this.#warn(`Hooks woke the agent ${MAX_CONTINUATIONS} times, so the ${reply.name} waits for your next prompt.`);
    }
    if (reply.halt) this.#warn(`The ${reply.name} runs in the background, so it cannot end the run: ${reply.halt}`);
    const text = [...blocksOf([reply], "From"), ...contextOf([reply])].join("\n\n");
    if (text) this.#kit.inbox.post({ id: `hook-${randomUUID()}`, text, quiet: !wakes });
  }

  #warn(text: string): void {
    const { ctx } = this.#kit.lifetime;
    if (ctx) say(ctx, text, "warning");
  }
}
