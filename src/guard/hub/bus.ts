// The `hub:` protocol on `pi.events`: who provides which decisions, and asking them.
import type { EventBus } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../kit/output/text.ts";

export interface Capability {
  what: string;
  data?: unknown;
}

export interface Ask {
  id: string;
  cap: Capability[];
}

export interface Result {
  what: string;
  action: "allow" | "confirm" | "block";
  reason?: string;
  summary?: string;
}

export interface Replies {
  results: (Result & { from: string })[];
  /** Providers that did not reply in time. */
  silent: string[];
}

export class Providers {
  readonly #events: EventBus;
  readonly #provided = new Map<string, unknown[]>();

  constructor(events: EventBus) {
    this.#events = events;
    events.on("hub:register", (event) => {
      if (!isRecord(event) || typeof event.id !== "string" || !isRecord(event.caps)) return;
      this.#provided.set(event.id, Array.isArray(event.caps.provide) ? event.caps.provide : []);
    });
    events.on("hub:unregister", (event) => isRecord(event) && this.#provided.delete(String(event.id)));
  }

  get isEmpty(): boolean {
    return this.#provided.size === 0;
  }

  of(what: string): string[] {
    return [...this.#provided].flatMap(([id, provided]) => (provided.includes(what) ? [id] : []));
  }

  /** Waits for every provider of these capabilities, for at most `limitMs`. */
  request(ask: Ask, limitMs: number, ended: AbortSignal): Promise<Replies> {
    const waiting = new Set(ask.cap.flatMap(({ what }) => this.of(what)));
    const results: Replies["results"] = [];
    if (waiting.size === 0) return Promise.resolve({ results, silent: [] });
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        stopListening();
        ended.removeEventListener("abort", finish);
        resolve({ results, silent: [...waiting] });
      };
      const timer = setTimeout(finish, limitMs);
      ended.addEventListener("abort", finish);
      const stopListening = this.#events.on("hub:reply", (reply) => {
        if (!isRecord(reply) || reply.id !== ask.id || !Array.isArray(reply.results)) return;
        // `from` is optional.
        const from = String(reply.from ?? [...waiting][0]);
        if (!waiting.delete(from)) return;
        results.push(...reply.results.filter(isRecord).map((result) => ({ ...(result as unknown as Result), from })));
        if (waiting.size === 0) finish();
      });
      this.#events.emit("hub:request", { ...ask, targets: [...waiting] });
    });
  }
}
