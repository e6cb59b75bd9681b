// Replacing ranges of messages with the model's summaries.

import { CHARS_PER_TOKEN } from "../../kit/output/text.ts";
import { sum } from "../format.ts";
import { shrinkChange } from "./cooling.ts";
import { type History, tokensWith } from "./history.ts";
import { type Change, type Item, type Replacement, refNumber, stepOf } from "./items.ts";
import { redactor } from "./secrets.ts";
import { textReplacement, withoutBodies } from "./stubs.ts";

export interface Selection {
  startRef: string;
  endRef: string;
  summary: string;
  topic?: string;
}

export interface Range {
  refs: string;
  tokens: number;
}

const MIN_SAVING = 250;
const LISTED_RANGES = 12;

function obstacle(history: History, item: Item): string | undefined {
  for (const member of stepOf(item)) {
    if (member.index < history.start) return `${member.ref} is from before Pi's last compaction`;
    if (member.block?.kind === "summary") return `${member.ref} overlaps the summary ${member.block.ref}`;
    const protection = history.protection(member);
    if (protection) return `${member.ref} is protected (${protection})`;
  }
  return undefined;
}

/** The largest stretches that could be summarised now, in order. */
export function validRanges(history: History): Range[] {
  const runs: Item[][] = [[]];
  for (const item of history.live) {
    if (obstacle(history, item)) runs.push([]);
    else runs.at(-1)?.push(item);
  }
  const ranges = runs
    .map((run) => ({ refs: `${run[0]?.ref}-${run.at(-1)?.ref}`, tokens: sum(run, (item) => item.tokens) }))
    .filter(({ tokens }) => tokens > MIN_SAVING);
  const largest = new Set(ranges.toSorted((a, b) => b.tokens - a.tokens).slice(0, LISTED_RANGES));
  return ranges.filter((range) => largest.has(range));
}

export function describeRanges(ranges: readonly Range[]): string {
  return ranges.map(({ refs, tokens }) => `${refs} (${tokens} tokens)`).join(", ") || "none; do not try again now";
}

/** One block for each selection, or an error that lists the valid ranges. */
export function summarise(history: History, selections: readonly Selection[]): Change[] {
  const reject = (why: string): never => {
    throw new Error(`Nothing was compacted: ${why}. Valid ranges: ${describeRanges(validRanges(history))}.`);
  };
  const find = (ref: string): Item => history.items[refNumber(ref, "m") - 1] ?? reject(`there is no message ${ref}`);
  const redact = redactor(history);
  const taken = new Set<Item>();
  return selections.map(({ startRef, endRef, topic = "", summary: written }, position) => {
    const start = find(startRef);
    const end = find(endRef);
    if (start.index > end.index) reject(`${start.ref} comes after ${end.ref}`);
    const indexes = [...stepOf(start), ...stepOf(end)].map(({ index }) => index);
    const items = history.items.slice(Math.min(...indexes), Math.max(...indexes) + 1);
    for (const item of items) {
      const why = taken.has(item) ? `${item.ref} is in two of the selections` : obstacle(history, item);
      if (why) reject(why);
      taken.add(item);
    }
    const ref = `b${history.blocks.length + 1 + position}`;
    const summary = redact(written);
    const edits = summaryEdits(items, ref, summary);
    // The call that made the summary holds a second copy of it.
    const saving =
      sum(edits, ([item, next]) => item.tokens - tokensWith(item, next)) - summary.length / CHARS_PER_TOKEN;
    if (saving < MIN_SAVING) reject(`the summary of ${start.ref}-${end.ref} saves under ${MIN_SAVING} tokens`);
    return shrinkChange({ ref, kind: "summary", topic: redact(topic), summary }, edits);
  });
}

/**
 * One message carries the summary and the rest are left out. A step with signed reasoning stays, with
 * stubs for results. The carrier is not a reply if it can be helped, since models copy their own replies.
 */
function summaryEdits(items: readonly Item[], ref: string, summary: string): [Item, Replacement][] {
  const carrier = items.find(({ message }) => message.role !== "assistant") ?? items.find((item) => !item.isSigned);
  if (!carrier) return [];
  const heading = `[summary ${ref}: stands for ${items[0]?.ref}-${items.at(-1)?.ref}; context_decompress restores it]`;
  const stays = (reply: Item): boolean => reply.isSigned || reply === carrier.answers?.reply;
  let followsReply = false;
  return items.map((item) => {
    const { message, answers } = item;
    let next: Replacement = null;
    if (item === carrier) next = textReplacement(message.role === "assistant" ? summary : `${heading}\n${summary}`);
    else if (message.role === "assistant") next = stays(item) ? withoutBodies(item, message) : null;
    // Some providers refuse two replies in a row.
    else if (answers ? stays(answers.reply) : followsReply) next = textReplacement(`[summary ${ref}]`);
    if (next) followsReply = message.role === "assistant";
    return [item, next];
  });
}
