import type { KeybindingHints, Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Component, Text, truncateToWidth } from "@earendil-works/pi-tui";
import type { Static, TSchema } from "typebox";
import { oneLine, plainText, plural, textOf } from "../output/text.ts";

const COLLAPSED_LINES = 6;

/** A component whose lines are cut, never wrapped, at the screen's edge. */
function clippedLines(lines: () => readonly string[]): Component {
  return { render: (width) => lines().map((line) => truncateToWidth(line, width, "…")), invalidate() {} };
}

/** One line for the call, and a few for the result until the user expands it. */
export function compactRenderers<Parameters extends TSchema>(
  name: string,
  describeCall: (args: Partial<Static<Parameters>>) => string,
): Required<Pick<ToolDefinition<Parameters>, "renderCall" | "renderResult">> {
  return {
    renderCall(args, theme, context) {
      const line = `${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("accent", oneLine(describeCall(args ?? {})))}`;
      return context.expanded ? new Text(line, 0, 0) : clippedLines(() => [line]);
    },
    renderResult: (result, { expanded }, theme, { isError, keyHint }) =>
      foldedText(textOf(result.content), theme, { expanded, isError, keyHint }),
  };
}

interface FoldOptions {
  expanded: boolean;
  keyHint: KeybindingHints["keyHint"];
  isError?: boolean;
  padding?: number;
}

/** Outside text in the transcript: its first lines, or all of it once expanded. */
export function foldedText(
  raw: string,
  theme: Theme,
  { expanded, keyHint, isError, padding = 0 }: FoldOptions,
): Component {
  const text = plainText(raw).replaceAll("\t", "   ").trimEnd();
  const lines = text.split("\n");
  const paint = (line: string): string => theme.fg(isError ? "error" : "toolOutput", line);
  if (expanded || (isError && lines.length <= COLLAPSED_LINES)) return new Text(paint(text), padding, 0);
  const shown = lines.slice(0, COLLAPSED_LINES).map(paint);
  const hidden = lines.length - shown.length;
  if (hidden > 0) {
    shown.push(`${theme.fg("muted", `… ${plural(hidden, "more line")},`)} ${keyHint("app.tools.expand", "to expand")}`);
  }
  return clippedLines(() => shown.map((line) => " ".repeat(padding) + line));
}
