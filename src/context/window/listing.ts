// Messages and blocks as lines of text, for the model and the user alike.
import { clip, oneLine, plural } from "../../kit/output/text.ts";
import { short, sum } from "../format.ts";
import { coolable, largest, totalSaving } from "./cooling.ts";
import type { History } from "./history.ts";
import { type Block, type Call, type Item, messageText } from "./items.ts";
import { activeBlocks } from "./restoring.ts";
import { redactor } from "./secrets.ts";
import { describeRanges, validRanges } from "./summaries.ts";

export type Redact = (text: string) => string;

export const PAGE = { usual: 32, most: 64 };

function describeCall({ tool, args, isSecret }: Call): string {
  const subject = args.path ?? (isSecret ? "" : (args.command ?? args.url ?? args.query ?? args.pattern));
  return typeof subject === "string" ? `${tool} ${subject}` : tool;
}

/** What a message is, in a few words. It never quotes a result. */
export function label({ message, answers, calls }: Item, redact: Redact): string {
  const role = answers ? "result" : message.role;
  const what = answers ? describeCall(answers.call) : calls.map(describeCall).join(", ");
  const isQuotable = message.role === "user" || message.role === "assistant";
  return `${role}: ${clip(oneLine(redact(what || (isQuotable ? messageText(message) : ""))), 56)}`;
}

export function blockLine(history: History, block: Block): string {
  const members = history.members(block).sort((a, b) => a.index - b.index);
  const saved = sum(members, (item) => item.originalTokens - item.tokens);
  const span = `${plural(members.length, "message")} in ${members[0]?.ref}-${members.at(-1)?.ref}`;
  const about = clip(oneLine([block.topic, block.summary].filter(Boolean).join(": ")), 100);
  return `${block.ref} ${block.kind}, ${span}, saves ${short(saved)} (${about})`;
}

export function statusText(history: History, offset: number, limit: number): string {
  const redact = redactor(history);
  const visible = history.live.filter((item) => item.tokens > 0);
  const page = visible.slice(offset, offset + limit);
  const rows = page.map((item) => {
    const state = item.block ? `${item.block.kind} ${item.block.ref}` : history.protection(item);
    return `${item.ref.padEnd(5)} ${short(item.tokens).padStart(6)}  ${label(item, redact)}${state ? ` [${state}]` : ""}`;
  });
  const candidates = coolable(history);
  const examples = largest(candidates, 8).map((item) => `${item.ref} (${short(item.saving)})`);
  const blocks = activeBlocks(history);
  const more = offset + limit < visible.length ? `; next offset ${offset + limit}` : "";
  return [
    `Context: about ${short(history.tokens)} tokens, epoch ${history.epoch}`,
    `Can be pruned: ${examples.join(", ") || "none"}; ${short(totalSaving(candidates))} tokens in all`,
    `Can be summarised: ${describeRanges(validRanges(history))}`,
    `Blocks: ${blocks.length}`,
    ...blocks.slice(-16).map((block) => `  ${blockLine(history, block)}`),
    `Messages: ${page.length} of ${visible.length} from offset ${offset}${more}`,
    "",
    ...rows,
  ]
    .join("\n")
    .trimEnd();
}
