// The original text of the whole branch, whatever has become of it in the context.
import type { History } from "./history.ts";
import { type Item, messageText, refNumber } from "./items.ts";
import { label, type Redact } from "./listing.ts";
import { namesSecretFile } from "./protection.ts";
import { redactor, stringsIn, WITHHELD } from "./secrets.ts";

const SEARCH_CHARS = 12_000;
const PAGE_CHARS = 60_000;

export function originalText({ message, calls, answers }: Item, redact: Redact): string {
  const isSecret = answers?.call.isSecret || (message.role === "bashExecution" && namesSecretFile(message.command));
  if (isSecret) return WITHHELD;
  const callTexts = calls.map(({ tool, args, isSecret }) => [tool, ...(isSecret ? [WITHHELD] : stringsIn(args))]);
  return redact([messageText(message), ...callTexts.flat()].filter(Boolean).join("\n"));
}

function heading(history: History, item: Item, redact: Redact): string {
  const state = item.index < history.start ? "archived" : item.block && `${item.block.kind} ${item.block.ref}`;
  return `--- ${item.ref} ${label(item, redact)}${state ? ` [${state}]` : ""}`;
}

function excerpt(text: string, from: number, length: number, ref: string): string {
  if (from === 0 && text.length <= length) return text;
  const to = Math.min(text.length, from + length);
  const next = to < text.length ? `; go on with {ref:"${ref}", offset:${to}}` : "";
  return `${text.slice(from, to).toWellFormed()}\n(characters ${from}-${to} of ${text.length}${next})`;
}

export function readOriginal(history: History, ref: string, offset: number): string {
  const item = history.items[refNumber(ref, "m") - 1];
  if (!item) throw new Error(`There is no message ${ref}. This branch has m1-m${history.items.length}.`);
  const redact = redactor(history);
  const text = originalText(item, redact);
  if (offset > text.length) throw new Error(`${item.ref} has only ${text.length} characters; use a smaller offset.`);
  return `${heading(history, item, redact)}\n${excerpt(text, offset, PAGE_CHARS, item.ref)}`;
}

/** Finds literal text in any letter case. What is out of sight comes first, newest first. */
export function search(history: History, query: string, limit: number): string {
  const redact = redactor(history);
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const hits = history.items.flatMap((item) => {
    if (isOurOwn(item) || !pattern.test(originalText(item, String))) return [];
    const text = originalText(item, redact);
    const at = text.search(pattern);
    return at < 0 ? [] : [{ item, text, at, isHidden: item.index < history.start || item.block !== undefined }];
  });
  if (hits.length === 0) return "No message on this branch contains that text. Secret files are not searched.";
  const shown = hits
    .toReversed()
    .sort((a, b) => Number(b.isHidden) - Number(a.isHidden))
    .slice(0, limit);
  const room = Math.floor(SEARCH_CHARS / shown.length) - 200;
  const parts = shown.map(({ item, text, at }) => {
    const from = Math.max(0, Math.min(at - Math.floor(room / 5), text.length - room));
    return `${heading(history, item, redact)}\n${excerpt(text, from, room, item.ref)}`;
  });
  return [`Matches: ${shown.length} of ${hits.length}`, ...parts].join("\n\n");
}

/** A search would otherwise find itself, and the results of earlier ones. */
function isOurOwn({ answers, calls }: Item): boolean {
  const about = answers ? [answers.call] : calls;
  return about.length > 0 && about.every(({ tool }) => /^(context_|aili_)/.test(tool));
}
