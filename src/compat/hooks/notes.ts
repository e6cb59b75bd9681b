// What the model and the user are told of the hooks' replies.
import type { Reply } from "./runner.ts";

export function contextOf(replies: Reply[]): string[] {
  return replies.flatMap(({ name, context }) => (context ? [`From the ${name}:\n${context}`] : []));
}

/** Each objection, after what it `does`, such as "Refused by". */
export function blocksOf(replies: Reply[], does: string): string[] {
  return replies.flatMap(({ name, block }) => (block ? [`${does} the ${name}: ${block}`] : []));
}

export function haltOf(replies: Reply[]): string | undefined {
  const reply = replies.find(({ halt }) => halt);
  return reply && `The ${reply.name} ended the run: ${reply.halt}`;
}

/** A message in the conversation. */
export function messageOf(notes: string[], display = false): { customType: string; content: string; display: boolean } {
  return { customType: MESSAGE_TYPE, content: notes.join("\n\n"), display };
}

export const MESSAGE_TYPE = "rig:hook";
/** How often in a row hooks may send the agent back to work. */
export const MAX_CONTINUATIONS = 8;
