import { sum } from "../format.ts";
import type { History } from "./history.ts";
import type { Slot } from "./slots.ts";
import { validRanges } from "./summaries.ts";

export type Nudge = Extract<Slot, `${string}-nudge`>;

/** Shares of the size at which Pi compacts. */
const EARLY = 0.7;
const LATE = 0.9;
const WORTH_A_SUMMARY = 0.2;
const LONG_RUN_REPLIES = 15;

/** At most two an epoch, and only for what cooling cannot remove. */
export function dueNudge(history: History, limit: number, moment: "prompt" | "turn"): Nudge | undefined {
  const { nudges, tokens, live } = history;
  if (tokens < limit * EARLY || nudges.has("context-limit-nudge")) return undefined;
  const afterCooling = tokens - sum(live, (item) => (item.block || item.isPinned || item.protection ? 0 : item.saving));
  if (afterCooling < limit * (EARLY - WORTH_A_SUMMARY)) return undefined;
  const run = live.slice(live.findLastIndex(({ message }) => message.role === "user") + 1);
  const isLongRun = run.filter(({ message }) => message.role === "assistant").length >= LONG_RUN_REPLIES;
  let nudge: Nudge | undefined;
  if (tokens >= limit * LATE) nudge = "context-limit-nudge";
  else if (nudges.size === 0 && moment === "prompt") nudge = "turn-nudge";
  else if (nudges.size === 0 && isLongRun) nudge = "iteration-nudge";
  return nudge && sum(validRanges(history), (range) => range.tokens) >= limit * WORTH_A_SUMMARY ? nudge : undefined;
}
