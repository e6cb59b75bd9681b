import { truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";

export interface Segment {
  /** From the longest to the shortest; none hides it. */
  forms: string[];
  priority: number;
}

/**
 * The text of each segment, or "" for a dropped one, so that all fit in `width` with `spacing` between them.
 * From the highest down, a segment stays if its shortest form still fits; spare room goes to the highest first.
 */
export function fit(segments: readonly Segment[], width: number, spacing: number): string[] {
  const chosen = new Map(segments.map((segment) => [segment, segment.forms.at(-1) ?? ""]));
  const ranked = segments.filter(({ forms }) => forms.length > 0).sort((a, b) => b.priority - a.priority);
  const widthOf = (segment: Segment): number => visibleWidth(chosen.get(segment) ?? "");
  let spare = width + spacing;
  for (const segment of ranked) {
    if (segment === ranked[0] || widthOf(segment) + spacing <= spare) spare -= widthOf(segment) + spacing;
    else chosen.delete(segment);
  }
  for (const segment of ranked.filter((kept) => chosen.has(kept))) {
    const room = spare + widthOf(segment);
    const form = segment.forms.find((candidate) => visibleWidth(candidate) <= room);
    chosen.set(segment, form ?? truncateToWidth(chosen.get(segment) ?? "", room, "…"));
    spare = room - widthOf(segment);
  }
  return segments.map((segment) => chosen.get(segment) ?? "");
}

/** The text cut to each of these widths that it exceeds. Measuring is far cheaper than cutting. */
export function shortenings(text: string, widths: number[], ellipsis = "…"): string[] {
  return widths.filter((width) => visibleWidth(text) > width).map((width) => truncateToWidth(text, width, ellipsis));
}

const SPACE = "  ";

/** One line with `left` at its start and `right` at its end; empty when there is nothing to show. */
export function fitRow(left: readonly Segment[], right: readonly Segment[], width: number): string {
  const texts = fit([...left, ...right], width, SPACE.length);
  const [start = "", end = ""] = [texts.slice(0, left.length), texts.slice(left.length)].map((side) =>
    side.filter(Boolean).join(SPACE),
  );
  return end ? start + " ".repeat(width - visibleWidth(start) - visibleWidth(end)) + end : start;
}
