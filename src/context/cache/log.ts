import type { AssistantMessage, SystemMessage, Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Fold } from "../branch.ts";

const KEPT_REQUESTS = 20;
/** Providers cache in blocks, and nothing under about this size. */
const SLACK_TOKENS = 1024;
const SLACK_SHARE = 0.05;
/** The shortest lifetime that providers give a cache. */
const LONG_IDLE_MS = 5 * 60_000;

export interface Request {
  number: number;
  promptTokens: number;
  cacheRead: number;
  /** Tokens of the request before that were not read from the cache; 0 for a hit. */
  missed: number;
  /** What changed since the request before. */
  changes: string[];
}

/** Cache figures of a branch. Adding an entry takes the same time however long the branch is. */
export class CacheLog implements Fold {
  readonly totals = { requests: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0, warmings: 0, unreported: 0 };
  /** The latest requests that can be compared with one before them. */
  readonly recent: Request[] = [];
  readonly #changes = new Set<string>();
  readonly #lifetimeMs: (reply: AssistantMessage) => number | undefined;
  #previous: { promptTokens: number; model: string; usedAt: number } | undefined;

  constructor(lifetimeMs: (reply: AssistantMessage) => number | undefined) {
    this.#lifetimeMs = lifetimeMs;
  }

  get promptTokens(): number {
    return promptOf(this.totals);
  }

  add(entry: SessionEntry): void {
    if (entry.type === "context_edit") this.#changes.add("history edited");
    else if (entry.type === "compaction") this.#changes.add("history compacted");
    else if (entry.type === "branch_summary") this.#changes.add("history branched");
    else if (entry.type === "thinking_level_change") this.#changes.add("thinking level");
    else if (entry.type === "usage" && entry.kind === "cache_warm") {
      this.totals.warmings++;
      if (this.#previous) this.#previous.usedAt = Date.parse(entry.timestamp);
    } else if (entry.type === "message" && entry.message.role === "system") this.#systemChanged(entry.message);
    else if (entry.type === "message" && entry.message.role === "assistant") {
      this.#request(entry.message, Date.parse(entry.timestamp));
    }
  }

  #systemChanged({ content, sections = {}, toolsAdded = [], toolsRemoved = [] }: SystemMessage): void {
    const tools = new Set([...toolsAdded, ...toolsRemoved].map(({ name }) => name));
    if (tools.size > 0) this.#changes.add(`tools (${[...tools].join(", ")})`);
    for (const name of Object.keys(sections)) this.#changes.add(`system section ${name}`);
    if (content?.length > 0) this.#changes.add("system prompt");
  }

  #request(reply: AssistantMessage, endedAt: number): void {
    const { usage } = reply;
    const promptTokens = (usage && promptOf(usage)) || 0;
    if (promptTokens === 0) {
      this.totals.unreported++;
      return;
    }
    this.totals.requests++;
    for (const key of ["input", "output", "cacheRead", "cacheWrite"] as const) this.totals[key] += usage[key];
    const model = `${reply.provider}/${reply.model}`;
    const previous = this.#previous;
    if (previous) {
      if (model !== previous.model) this.#changes.add(`model (was ${previous.model})`);
      const idleMs = reply.timestamp - previous.usedAt;
      if (idleMs > (this.#lifetimeMs(reply) ?? LONG_IDLE_MS)) this.#changes.add(`idle for ${duration(idleMs)}`);
      const expected = Math.min(previous.promptTokens, promptTokens);
      const lost = expected - usage.cacheRead;
      const missed = lost > Math.max(SLACK_TOKENS, expected * SLACK_SHARE) ? lost : 0;
      const number = this.totals.requests;
      this.recent.push({ number, promptTokens, cacheRead: usage.cacheRead, missed, changes: [...this.#changes] });
      if (this.recent.length > KEPT_REQUESTS) this.recent.shift();
    }
    this.#changes.clear();
    this.#previous = { promptTokens, model, usedAt: endedAt };
  }
}

function promptOf({ input, cacheRead, cacheWrite }: Pick<Usage, "input" | "cacheRead" | "cacheWrite">): number {
  return input + cacheRead + cacheWrite;
}

function duration(ms: number): string {
  return ms < 120_000 ? `${Math.round(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;
}
