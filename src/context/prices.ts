import { type Api, getPromptCacheTtlMs, type Model } from "@earendil-works/pi-ai";

/** What a prompt token costs, as a share of the plain input price. */
export interface Prices {
  read: number;
  write: number;
  /** The cache is found only at a few recent breakpoints, so an old edit loses the history before it too. */
  losesWholeHistory: boolean;
}

/** For a model without prices, where a rewrite still costs quota or time. */
const USUAL = { read: 0.1, write: 1.25 };
/** For a model that states no lifetime: longer than most caches live. */
const ASSUMED_LIFETIME_MS = 30 * 60_000;

export function wantsLongRetention(): boolean {
  return process.env.PI_CACHE_RETENTION === "long";
}

export function compatOf(model: Model<Api>): Record<string, unknown> {
  return { ...model.compat };
}

export function pricesOf(model: Model<Api>, promptTokens: number): Prices {
  const losesWholeHistory =
    ["anthropic-messages", "bedrock-converse-stream"].includes(model.api) ||
    compatOf(model).cacheControlFormat === "anthropic" ||
    (model.provider === "openrouter" && model.id.startsWith("anthropic/"));
  const tier = model.cost.tiers
    ?.toSorted((a, b) => a.inputTokensAbove - b.inputTokensAbove)
    .findLast(({ inputTokensAbove }) => promptTokens > inputTokensAbove);
  const { input, cacheRead, cacheWrite } = tier ?? model.cost;
  if (input <= 0) return { ...USUAL, losesWholeHistory };
  // A zero in Pi's catalogue means that there is no such rate, and the plain one applies.
  const write = losesWholeHistory && wantsLongRetention() ? 2 : (cacheWrite || input) / input;
  return { read: (cacheRead || input) / input, write, losesWholeHistory };
}

export function cacheLifetimeMs(model: Model<Api>): number {
  return getPromptCacheTtlMs(model, {}) ?? ASSUMED_LIFETIME_MS;
}
