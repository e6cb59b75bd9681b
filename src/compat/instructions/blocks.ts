// An instruction file in the conversation. What was sent is read back from there, so it follows the branch.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type ExtensionContext, sessionEntryToContextMessages } from "@earendil-works/pi-coding-agent";
import { textOf } from "../../kit/output/text.ts";
import type { Text } from "./reader.ts";

export const MESSAGE_TYPE = "rig:instructions";

const OPENING = /^<project_instructions path="([^"\n]+)">$/gm;

/** Pi's own tag for the files in the system prompt. */
export function wrap({ path, content }: Text): string {
  return `<project_instructions path="${path}">\n${content.trim()}\n</project_instructions>`;
}

/** The files that the next request will hold. */
export function inContext({ sessionManager }: ExtensionContext): string[] {
  return pathsIn(sessionManager.buildSessionProjection().messages);
}

/** The same for the whole branch, oldest first. */
export function onBranch({ sessionManager }: ExtensionContext): string[] {
  return pathsIn(sessionManager.getBranch().flatMap(sessionEntryToContextMessages));
}

function pathsIn(messages: readonly AgentMessage[]): string[] {
  const texts = messages.flatMap((message) => {
    const isOurs = message.role === "toolResult" || (message.role === "custom" && message.customType === MESSAGE_TYPE);
    return isOurs ? [textOf(message.content)] : [];
  });
  return texts.flatMap((text) => [...text.matchAll(OPENING)].map(([, path = ""]) => path));
}
