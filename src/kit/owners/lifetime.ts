import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../output/text.ts";

/**
 * One Pi session. Pi runs every `setup` again after `/new`, `/resume` and `/reload`, and the old
 * `pi` and `ctx` then throw, so late work checks {@link ctx} or {@link signal} first.
 *
 * The bundle is evaluated once per process: state at module level outlives the session. Use that
 * only for what must, and release it on `session_shutdown` with the reason `quit`.
 */
export class Lifetime {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  readonly #timers = new Set<NodeJS.Timeout>();
  /** The session's context; undefined before it starts and once it has ended. */
  ctx: ExtensionContext | undefined;

  constructor(pi: ExtensionAPI) {
    pi.on("session_start", (_event, ctx) => {
      this.ctx = ctx;
    });
    pi.on("session_shutdown", () => {
      this.ctx = undefined;
      for (const timer of this.#timers) clearTimeout(timer);
      this.#controller.abort(new Error("The Pi session ended."));
    });
  }

  /** Runs `work` once, unless the session ends first. Returns a function that cancels it. */
  after(delayMs: number, work: () => unknown): () => void {
    const cancel = this.#track(
      setTimeout(() => {
        cancel();
        this.background(work);
      }, delayMs),
    );
    return cancel;
  }

  /** Runs `work` repeatedly until the session ends. Returns a function that cancels it. */
  every(intervalMs: number, work: () => unknown): () => void {
    return this.#track(setInterval(() => this.background(work), intervalMs));
  }

  /** Starts work that nobody awaits. Its failure is shown, where an unhandled rejection would end Pi. */
  background(work: () => unknown): void {
    if (this.signal.aborted) return;
    (async () => work())().catch((error: unknown) => this.ctx?.ui.notify(`pi-rig: ${errorMessage(error)}`, "error"));
  }

  #track(timer: NodeJS.Timeout): () => void {
    this.#timers.add(timer.unref());
    return () => {
      clearTimeout(timer);
      this.#timers.delete(timer);
    };
  }
}
