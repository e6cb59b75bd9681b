import type { TextItem } from "@firecrawl/pdf-inspector";

/** Runs of text that follow each other on one baseline. */
export interface Line {
  items: TextItem[];
  text: string;
  x: number;
  y: number;
  size: number;
}

export function linesOf(items: readonly TextItem[]): Line[] {
  const lines: Line[] = [];
  for (const item of items) {
    if (item.itemType !== "Text" || !item.text.trim()) continue;
    const line = lines.at(-1);
    const previous = line?.items.at(-1);
    const gap = previous ? item.x - previous.x - previous.width : 0;
    // A wide gap between two faces, or after a long stretch of prose, is the gutter between columns.
    const followsProse = previous?.fixedPitch === false && previous.text.length > 40;
    const isGutter = followsProse ? gap > item.fontSize : gap > item.fontSize * 1.5 && previous?.font !== item.font;
    if (line && Math.abs(line.y - item.y) < line.size / 2 && item.x >= line.x && !isGutter) {
      line.items.push(item);
      line.text += (gap > item.fontSize / 8 ? " " : "") + item.text;
    } else lines.push({ items: [item], text: item.text, x: item.x, y: item.y, size: item.fontSize });
  }
  return lines;
}

/** Whether `line` starts after more than ordinary line spacing, or at the top of a column. */
export function isSetApart(line: Line, previous: Line | undefined): boolean {
  return !previous || previous.y - line.y > line.size * 1.45 || line.y - previous.y > line.size;
}
