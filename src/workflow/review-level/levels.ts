// Editing the system prompt loses the provider's cache. So its section keeps the level that held at
// the first request, or the first after a compaction, and a later change is announced in a message.
import type { BeforeAgentStartEventResult, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { EntryKind } from "../../kit/storage/entries.ts";
import { readPrompt } from "../../kit/storage/paths.ts";

export const LEVEL_ENTRY = new EntryKind<{ level: Level }>({
  type: "rig:review",
  isWhole: ({ level }) => Object.hasOwn(LEVELS, String(level)),
});
const MESSAGE_TYPE = "rig:review-changed";

export const LEVELS = {
  auto: "the model decides",
  off: "a working version and its tests",
  minimal: "a review only when clearly needed",
  normal: "one pass over anything that is not trivial",
  high: "repeat until no serious finding is left",
};

export type Level = keyof typeof LEVELS;
type Session = ExtensionContext["sessionManager"];

export function guidance(level: Level): string {
  return `Review level ${level}. ${readPrompt(`workflow/level-${level}`)}`;
}

export function levelOf(entries: readonly SessionEntry[]): Level | undefined {
  const entry = LEVEL_ENTRY.among(entries).at(-1);
  return entry && (entry.data?.level ?? "auto");
}

function thisEpoch(session: Session): SessionEntry[] {
  const branch = session.getBranch();
  return branch.slice(branch.findLastIndex(({ type }) => type === "compaction") + 1);
}

export function standingLevel(session: Session): Level {
  const entries = session.getEntries();
  const firstReply = thisEpoch(session).find((entry) => entry.type === "message" && entry.message.role === "assistant");
  return levelOf(firstReply ? entries.slice(0, entries.indexOf(firstReply)) : entries) ?? "auto";
}

export function announcement(level: Level, session: Session): BeforeAgentStartEventResult["message"] {
  const last = session
    .buildSessionProjection()
    .messages.findLast((message) => message.role === "custom" && message.customType === MESSAGE_TYPE);
  const told = last?.role === "custom" ? Object(last.details).level : standingLevel(session);
  if (told === level) return undefined;
  const content = readPrompt("workflow/level-changed", { guidance: guidance(level) });
  return { customType: MESSAGE_TYPE, content, display: false, details: { version: 1, level } };
}
