import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { clip, oneLine, plainText } from "../../kit/output/text.ts";
import type { Thread } from "./threads.ts";
import type { Worker } from "./workers.ts";

const MAX_SHOWN_CHARS = 20_000;
const COLOURS = new Map<string, ThemeColor>([
  ["submitted", "warning"],
  ["seen", "accent"],
  ["review", "success"],
]);

export function titleOf({ text }: Thread): string {
  return clip(oneLine(text.slice(0, 1000)), 120);
}

export function threadRow(thread: Thread, theme: Theme): string {
  return `${theme.fg(COLOURS.get(thread.state) ?? "dim", oneLine(thread.state).padEnd(9))} ${titleOf(thread)}`;
}

export function threadLines(thread: Thread, worker: Worker | undefined, width: number, theme: Theme): string[] {
  const wrapped = (text: string): string[] =>
    wrapTextWithAnsi(plainText(clip(text, MAX_SHOWN_CHARS)).replaceAll("\t", "  "), width);
  const messages = [{ author: "human", text: thread.text }, ...(thread.messages ?? [])];
  return [
    `${theme.bold(oneLine(thread.path))} ${theme.fg("dim", thread.id)}`,
    theme.fg("muted", oneLine(thread.html?.slice(0, 1000) ?? "")),
    ...(worker ? [theme.fg("accent", `${worker.agent}: ${worker.state}`)] : []),
    ...messages.flatMap(({ author, text }) => [
      "",
      theme.fg(author === "agent" ? "success" : "accent", oneLine(author)),
      ...wrapped(text),
    ]),
  ];
}
