// The frame of every view that takes the editor's place.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { withBoundKeys } from "./keys.ts";

const BETWEEN_HINTS = " · ";
/** Between two panes: a space, the line and a space. */
export const DIVIDER_WIDTH = 3;

export function rule(width: number, theme: Theme): string {
  return theme.fg("border", "─".repeat(width));
}

/** The width that a frame leaves for its lines. */
export function innerWidth(width: number): number {
  return Math.max(1, width - 2);
}

export function frame(lines: readonly string[], width: number, theme: Theme): string[] {
  const inside = lines.map((line) => truncateToWidth(` ${line}`, width, "…"));
  return [rule(width, theme), ...inside, rule(width, theme)];
}

/** Breaks between hints, so that a key stays with what it does. */
export function hintLines(hints: readonly string[], width: number, theme: Theme): string[] {
  const lines: string[] = [];
  for (const hint of hints.flatMap((text) => withBoundKeys(text).split(BETWEEN_HINTS))) {
    const joined = lines.at(-1) + BETWEEN_HINTS + hint;
    if (lines.length > 0 && visibleWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(hint);
  }
  return lines.map((line) => theme.fg("dim", line));
}

export function sideBySide(
  left: readonly string[],
  leftWidth: number,
  right: readonly string[],
  theme: Theme,
): string[] {
  const divider = theme.fg("borderMuted", "│");
  return Array.from({ length: Math.max(left.length, right.length) }, (_none, row) => {
    return `${truncateToWidth(left[row] ?? "", leftWidth, "…", true)} ${divider} ${right[row] ?? ""}`;
  });
}
