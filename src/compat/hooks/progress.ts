// Shows that Pi is waiting for a hook, and lets Escape end a wait that Pi has no signal for.
import { matchesKey } from "@earendil-works/pi-tui";
import { clip, oneLine } from "../../kit/output/text.ts";
import type { Lifetime } from "../../kit/owners/lifetime.ts";

const STATUS = "rig:hooks";
const SHOW_AFTER_MS = 400;
const MAX_STATUS = 60;

export class Progress {
  readonly #lifetime: Lifetime;
  readonly #shown = new Set<{ text: string }>();

  constructor(lifetime: Lifetime) {
    this.#lifetime = lifetime;
  }

  async during<Value>(
    text: string,
    takesEscape: boolean,
    work: (escaped: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    const escaped = new AbortController();
    const { ctx } = this.#lifetime;
    const listens = takesEscape && ctx?.mode === "tui";
    const stopListening = listens
      ? ctx.ui.onTerminalInput((data) => void (matchesKey(data, "escape") && escaped.abort()))
      : undefined;
    const wait = { text: `${clip(oneLine(text), MAX_STATUS)}${listens ? " (esc stops)" : ""}` };
    const cancel = this.#lifetime.after(SHOW_AFTER_MS, () => {
      this.#shown.add(wait);
      this.#draw();
    });
    try {
      return await work(escaped.signal);
    } finally {
      cancel();
      stopListening?.();
      if (this.#shown.delete(wait)) this.#draw();
    }
  }

  #draw(): void {
    this.#lifetime.ctx?.ui.setStatus(STATUS, [...this.#shown].at(-1)?.text);
  }
}
