import { DomUtils, parseDocument } from "htmlparser2";
import { oneLine } from "../../kit/output/text.ts";
import { formatTime, parseTime } from "./time.ts";

const PARAGRAPH_SECONDS = 30;

/** WebVTT or SubRip captions as paragraphs, each with its time. */
export function transcriptOf(captions: string): string {
  const paragraphs: { start: number; lines: string[] }[] = [];
  let previous = "";
  for (const block of captions.replace(/\r\n?/g, "\n").split(/\n{2,}/)) {
    const [, time, cue = ""] = /^([\d:.,]+)[ \t]+-->.*\n([\s\S]*)/m.exec(block) ?? [];
    if (!time) continue;
    const start = parseTime(time.replace(",", "."));
    for (const line of cue.split("\n").map(withoutMarkup)) {
      // Automatic captions roll: each cue repeats the line before.
      if (!line || line === previous) continue;
      previous = line;
      const open = paragraphs.at(-1);
      if (open && start - open.start < PARAGRAPH_SECONDS) open.lines.push(line);
      else paragraphs.push({ start, lines: [line] });
    }
  }
  return paragraphs.map(({ start, lines }) => `[${formatTime(start)}] ${lines.join(" ")}`).join("\n");
}

function withoutMarkup(line: string): string {
  const text = line.replace(/<v(?:\.\S+)? ([^<>]+)>/g, "$1: ").replace(/<[^<>]*>/g, "");
  return oneLine(text.includes("&") ? DomUtils.textContent(parseDocument(text)) : text);
}
