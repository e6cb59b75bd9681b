// Changes that need no model call: stubs for old results and bodies.
import { sum } from "../format.ts";
import type { History } from "./history.ts";
import type { Block, Change, Item, Replacement } from "./items.ts";
import { planBatch, recentStart, type Situation } from "./planner.ts";
import { foldRuns } from "./runs.ts";
import { stubber } from "./stubs.ts";

export function canCool(history: History, item: Item): boolean {
  return item.saving > 0 && !item.block && !history.protection(item);
}

/** What can be cooled, outside the latest `keepTokens`. */
export function coolable(history: History, keepTokens = 0): Item[] {
  const { live } = history;
  return live.slice(0, recentStart(live, keepTokens)).filter((item) => canCool(history, item));
}

export function largest(items: readonly Item[], count: number): Item[] {
  return items.toSorted((a, b) => b.saving - a.saving).slice(0, count);
}

export function totalSaving(items: readonly Item[]): number {
  return sum(items, (item) => item.saving);
}

export function shrinkChange(
  { ref, kind, topic, summary }: Omit<Block, "edits">,
  replacements: [Item, Replacement][],
): Change {
  // Last first: if Pi dies part-way, a call may lack its result, which Pi fills in, but never the reverse.
  const edits = replacements
    .toSorted(([a], [b]) => b.index - a.index)
    .map(([item, replacement]) => ({ targetId: item.entryId, replacement }));
  const ids = edits.map(({ targetId }) => targetId);
  return { record: { version: 1, op: "shrink", block: ref, kind, topic, summary, ids }, edits };
}

export function cool(
  history: History,
  items: readonly Item[],
  topic: string,
  folded = new Map<Item, Replacement>(),
): Change {
  const stubOf = stubber(history.live);
  const stubs = items.filter((item) => !folded.has(item)).map((item): [Item, Replacement] => [item, stubOf(item)]);
  return shrinkChange({ ref: `b${history.blocks.length + 1}`, kind: "cooled", topic }, [...stubs, ...folded]);
}

export type Conditions = Pick<Situation, "prices" | "keepRecentTokens" | "isCold" | "limit">;

/** The automatic batch that is due now, if any. */
export function dueBatch(history: History, conditions: Conditions): Change | undefined {
  const { live, ledger, tokens } = history;
  const rows = live.map((item) => ({
    tokens: item.tokens,
    saving: !item.isPinned && canCool(history, item) ? item.saving : 0,
    isReply: item.message.role === "assistant",
    isSigned: item.isSigned,
  }));
  const { read, write } = conditions.prices;
  const spent = ledger.repeated * read + ledger.fresh * write;
  const batch = planBatch({ ...conditions, rows, tokens, spent, requests: ledger.requests });
  if (!batch) return undefined;
  const span = live.slice(batch.from, batch.to);
  const items = span.filter((_item, index) => rows[batch.from + index]?.saving);
  return cool(history, items, `automatic, ${batch.why}`, foldRuns(history, span));
}
