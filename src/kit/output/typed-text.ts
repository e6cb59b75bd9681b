import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { isRecord, textOf } from "./text.ts";

const LEADING_SKILLS = /<skill name="([^"\n]+)" location="[^"\n]+"( via="\w+")?>\n.*?\n<\/skill>\s*/gsy;

/**
 * What the user typed to send a message; undefined if they did not send it. A skill's text turns back
 * into its mention, and the instructions of a command such as /build into the command.
 */
export function typedText(message: AgentMessage): string | undefined {
  if (message.role === "user")
    return textOf(message.content).replace(LEADING_SKILLS, (_block, name, via) => (via ? "" : `/skill:${name} `));
  const title = message.role === "custom" && isRecord(message.details) ? message.details.title : undefined;
  return typeof title === "string" && title.startsWith("/") ? title : undefined;
}
