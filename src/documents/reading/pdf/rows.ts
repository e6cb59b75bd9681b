// The engine builds a borderless table from columns alone. The baselines of the text show where it went wrong.
import type { TextItem } from "@firecrawl/pdf-inspector";
import type { Line } from "./lines.ts";

const MOST_JOINED = 3;

/** Everything printed at one height, from left to right. */
interface Baseline {
  y: number;
  size: number;
  texts: string[];
}

const bare = (text: string): string => text.replace(/[\s*]/g, "");
const signature = (texts: readonly string[]): string => texts.map(bare).filter(Boolean).sort().join("\n");

/** Returns a function that mends one of the page's tables. */
export function rowMender(lines: readonly Line[]): (table: string[][]) => string[][] {
  const baselines = baselinesOf(lines.flatMap(({ items }) => items));
  const runs = new Map<string, Baseline[]>();
  // Shorter runs come last, so that a row which is printed on one baseline is never split.
  for (let length = MOST_JOINED; length > 0; length--) {
    for (let start = 0; start + length <= baselines.length; start++) {
      const run = baselines.slice(start, start + length);
      if (areSeparateRows(run)) runs.set(signature(run.flatMap(({ texts }) => texts)), run);
    }
  }
  return ([header = [], ...rows]) => [
    fillHeader(header, baselines),
    ...rows.flatMap((row) => splitRow(row, runs.get(signature(row)))),
  ];
}

function baselinesOf(items: readonly TextItem[]): Baseline[] {
  return [...Map.groupBy(items, ({ y }) => Math.round(y))]
    .map(([y, row]) => ({
      y,
      size: row[0]?.fontSize ?? 0,
      texts: row.toSorted((a, b) => a.x - b.x).map(({ text }) => text.trim()),
    }))
    .sort((a, b) => b.y - a.y);
}

/** Cells of one row may be aligned a little differently, but not by a whole line. */
function areSeparateRows(run: readonly Baseline[]): boolean {
  return run.slice(1).every(({ y, size }, index) => (run[index]?.y ?? y) - y > size * 1.5);
}

/** Sparse rows whose cells do not collide come out as one. */
function splitRow(row: string[], printed: readonly Baseline[] | undefined): string[][] {
  if (!printed) return [row];
  const unplaced = [...row];
  return printed.map(({ texts }) => {
    const cells = row.map(() => "");
    for (const text of texts) {
      const column = unplaced.findIndex((cell) => bare(cell) === bare(text));
      if (column >= 0) {
        cells[column] = unplaced[column] ?? "";
        unplaced[column] = "";
      }
    }
    return cells;
  });
}

/** A heading much wider than its column's values is left out of the table. */
function fillHeader(header: string[], baselines: readonly Baseline[]): string[] {
  return header.map((cell, column) => {
    const left = bare(header[column - 1] ?? "");
    const right = bare(header[column + 1] ?? "");
    if (cell || !left || !right) return cell;
    const between = ({ texts }: Baseline): string | undefined =>
      texts.find((_text, index) => bare(texts[index - 1] ?? "") === left && startsCell(right, texts[index + 1]));
    return baselines.map(between).find(Boolean) ?? cell;
  });
}

function startsCell(cell: string, text = ""): boolean {
  return bare(text) !== "" && cell.startsWith(bare(text));
}
