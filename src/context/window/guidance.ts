import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { textOf } from "../../kit/output/text.ts";
import { NUDGE_TYPE } from "./history.ts";
import type { Slot, Slots } from "./slots.ts";

function standingGuidance({ texts }: Slots): string {
  const labelled = (when: string, text?: string): string | undefined => text && `${when}: ${text}`;
  return [
    texts.system,
    labelled("When you summarise ranges with context_compact", texts["compress-range"]),
    labelled("When you summarise single messages with context_compact", texts["compress-message"]),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Adds the user's text to the system prompt and to each nudge, in the request's own copy, which is never saved. */
export function addGuidance(messages: AgentMessage[], slots: Slots): void {
  const [head] = messages;
  const standing = standingGuidance(slots);
  if (standing && head?.role === "system") {
    head.sections = { ...head.sections, context_guidance: `<context_guidance>\n${standing}\n</context_guidance>` };
  }
  for (const message of messages) {
    if (message.role !== "custom" || message.customType !== NUDGE_TYPE) continue;
    const text = slots.texts[Object(message.details).kind as Slot];
    if (text) message.content = `${textOf(message.content)}\n\n${text}`;
  }
}
