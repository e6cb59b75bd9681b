import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Component, Text, truncateToWidth } from "@earendil-works/pi-tui";
import type { Static, TSchema } from "typebox";
import { oneLine, plainText, plural, textOf } from "./text.ts";

const COLLAPSED_LINES = 6;

/** A component whose lines are cut, never wrapped, at the screen's edge. */
export function clippedLines(lines: () => readonly string[]): Component {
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
    renderResult(result, { expanded }, theme, context) {
      const text = plainText(textOf(result.content)).replaceAll("\t", "   ").trimEnd();
      const lines = text.split("\n");
      const paint = (line: string): string => theme.fg(context.isError ? "error" : "toolOutput", line);
      if (expanded || (context.isError && lines.length <= COLLAPSED_LINES)) return new Text(paint(text), 0, 0);
      const shown = lines.slice(0, COLLAPSED_LINES).map(paint);
      const hidden = lines.length - shown.length;
      if (hidden > 0) {
        const hint = context.keyHint("app.tools.expand", "to expand");
        shown.push(`${theme.fg("muted", `… ${plural(hidden, "more line")},`)} ${hint}`);
      }
      return clippedLines(() => shown);
    },
  };
}
