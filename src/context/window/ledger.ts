import type { SessionEntry } from "@earendil-works/pi-coding-agent";

/** What the branch has sent so far, and when the provider's cache last saw it. */
export class CostLedger {
  requests = 0;
  /** Prompt tokens over all requests, split by whether the request before was as long. */
  repeated = 0;
  fresh = 0;
  /** Tokens that our edits keep out of the next request. */
  removed = 0;
  /** {@link removed}, summed over all requests. */
  avoided = 0;
  #lastPrompt = 0;
  #model = "";
  readonly #lastUse = new Map<string, number>();

  request(promptTokens: number): void {
    const repeated = Math.min(promptTokens, this.#lastPrompt);
    this.requests++;
    this.repeated += repeated;
    this.fresh += promptTokens - repeated;
    this.avoided += this.removed;
    this.#lastPrompt = promptTokens;
  }

  note(entry: SessionEntry): void {
    // By the selected model, not the reply's: a router answers under other names.
    if (entry.type === "model_change") this.#model = `${entry.provider}/${entry.modelId}`;
    const isReply = entry.type === "message" && entry.message.role === "assistant";
    const isWarming = entry.type === "usage" && entry.kind === "cache_warm";
    if (isReply || isWarming) this.#lastUse.set(this.#model, Date.parse(entry.timestamp));
  }

  /** Whether the selected model has no cache of this branch left to lose. */
  isCold(now: number, lifetimeMs: number): boolean {
    return now - (this.#lastUse.get(this.#model) ?? Number.NEGATIVE_INFINITY) > lifetimeMs;
  }
}
