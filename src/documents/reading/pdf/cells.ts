// Runs of text, gathered into what a reader sees: cells with white space between them, in rows.
import { inReadingOrder, RIGHT_TO_LEFT } from "./right-to-left.ts";
import type { Run } from "./runs.ts";

export interface Cell {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
}

/** Cells on one baseline, from left to right. */
export interface Row {
  cells: Cell[];
  y: number;
  size: number;
}

const FEWEST_IN_COLUMN = 3;
// Gaps and heights are in ems.
const CELL_GAP = 0.8;
const NUMBER_GAP = 0.5;
const TIGHT_GAP = 0.45;
const WIDEST_JUSTIFIED_GAP = 4;
const WORD_GAP = 0.12;
const SAME_BASELINE = 0.35;

export function isNumber({ text }: { text: string }): boolean {
  return /\d/.test(text) && !/\p{L}/u.test(text);
}

export function isProse({ text }: Cell): boolean {
  const words = text.match(/\p{L}{2,}/gu)?.length ?? 0;
  const ideographs = text.match(/[\u2e80-\ud7ff]/g)?.length ?? 0;
  return words >= 4 || (words >= 3 && text.length >= 20) || ideographs >= 12;
}

export function cellsOf(runs: readonly Run[]): Cell[] {
  const lines = byBaseline(runs).map((line) => line.sort((a, b) => a.x - b.x));
  const startsColumn = columnEdgesOf(lines);
  return lines.flatMap((line) => {
    const groups: { runs: Run[]; right: number }[] = [];
    for (const run of line) {
      const group = groups.at(-1);
      const last = group?.runs.at(-1);
      if (group?.runs.slice(-3).some((earlier) => isOverprint(run, earlier))) continue;
      if (group && last && !startsCell(run, last, run.x - group.right, startsColumn(run.x))) {
        group.runs.push(run);
        group.right = Math.max(group.right, run.x + run.width);
      } else groups.push({ runs: [run], right: run.x + run.width });
    }
    const cells = groups.flatMap(({ runs: [first, ...rest], right }) =>
      first ? [{ text: joinRuns([first, ...rest]), left: first.x, right, y: first.y, size: first.size }] : [],
    );
    return joinJustified(cells, startsColumn);
  });
}

/** Whether several lines begin, or go on after a gap, exactly at some x. */
function columnEdgesOf(lines: readonly Run[][]): (x: number) => boolean {
  const edgeOf = (x: number): number => Math.round(x * 4);
  const starts = lines.flatMap((line) =>
    line.filter(({ x, size }, index) => {
      const previous = line[index - 1];
      return !previous || x - previous.x - previous.width >= size * TIGHT_GAP;
    }),
  );
  const edges = Map.groupBy(starts, ({ x }) => edgeOf(x));
  return (x) => (edges.get(edgeOf(x))?.length ?? 0) >= FEWEST_IN_COLUMN;
}

/** Numbers and columns may stand closer than other cells. In fixed-width type such a gap is only a space. */
function startsCell(run: Run, last: Run, gap: number, startsColumn: boolean): boolean {
  const ems = gap / Math.min(run.size, last.size);
  const isOneCharacter = [run, last].every(({ width, text }) => Math.abs(width / text.length - gap) < gap * 0.03);
  const standsApart = startsColumn || (ems >= NUMBER_GAP && (isNumber(run) || isNumber(last)));
  return ems >= CELL_GAP || (ems >= TIGHT_GAP && standsApart && !isOneCharacter);
}

/** A narrow justified column stretches its spaces as wide as a table's, but all alike. */
function joinJustified(cells: readonly Cell[], startsColumn: (x: number) => boolean): Cell[] {
  const gaps = cells.map((cell, index) => (cell.left - (cells[index - 1]?.right ?? -Infinity)) / cell.size);
  const startsSmall = (index: number): boolean => /^\p{Ll}{2,}[\p{L},.;: ]*$/u.test(cells[index]?.text ?? "");
  const joined: Cell[] = [];
  for (const [index, cell] of cells.entries()) {
    const gap = gaps[index] ?? Infinity;
    const hasTwin = [index - 1, index + 1].some((other) => Math.abs((gaps[other] ?? 0) - gap) < 0.03);
    const isSentence = [-2, -1, 0, 1].filter((step) => startsSmall(index + step)).length >= (gap < 2 ? 1 : 2);
    const last = joined.at(-1);
    const isSpace = last && hasTwin && isSentence && gap < WIDEST_JUSTIFIED_GAP && !(isNumber(cell) && isNumber(last));
    if (isSpace && !startsColumn(cell.left))
      joined[joined.length - 1] = { ...last, text: `${last.text} ${cell.text}`, right: cell.right };
    else joined.push(cell);
  }
  return joined;
}

export function rowsOf(cells: readonly Cell[]): Row[] {
  return byBaseline(cells).map((line) => ({
    y: line[0]?.y ?? 0,
    size: line[0]?.size ?? 0,
    cells: line.sort((a, b) => a.left - b.left),
  }));
}

function byBaseline<Text extends { y: number; size: number }>(texts: readonly Text[]): Text[][] {
  const lines: Text[][] = [];
  for (const text of texts.toSorted((a, b) => b.y - a.y)) {
    const line = lines.at(-1);
    const top = line?.[0];
    if (line && top && top.y - text.y < Math.min(top.size, text.size) * SAME_BASELINE) line.push(text);
    else lines.push([text]);
  }
  return lines;
}

/** Some programs make bold type by printing the same text again, a hair to the side. */
function isOverprint(run: Run, earlier: Run): boolean {
  return run.text === earlier.text && run.x - earlier.x < Math.min(run.size * 0.15, run.width / 2);
}

/** Each run is in reading order already, but the runs stand from left to right. */
function joinRuns(runs: readonly Run[]): string {
  const pieces = runs.flatMap((run, index) => {
    const previous = runs[index - 1];
    if (!previous) return [run.text];
    const gap = (run.x - previous.x - previous.width) / run.size;
    // Two numbers that are printed over each other are still two.
    const collides = gap < -0.3 && /\d$/.test(previous.text) && /^\d/.test(run.text);
    return gap > WORD_GAP || collides ? [" ", run.text] : [run.text];
  });
  const text = pieces.join("");
  return (RIGHT_TO_LEFT.test(text) ? inReadingOrder(pieces) : text).replace(/ +(?=[ \p{Mn}])/gu, "").trim();
}
