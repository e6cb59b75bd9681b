import { clip, oneLine } from "../../kit/output/text.ts";

const QUOTED_LENGTH = 80;

/** Part of a command, short enough for a reason. */
export function quote(text: string): string {
  return `\`${clip(oneLine(text.slice(0, QUOTED_LENGTH * 10)), QUOTED_LENGTH)}\``;
}
