import { type Cell, isNumber, type Row } from "./cells.ts";
import { RIGHT_TO_LEFT, readsRightToLeft } from "./right-to-left.ts";

/** How many rows away a table's next row may be, past cells that wrap. */
const REACH = 6;
/** Points. */
const IN_LINE = 2;

/** A row's cells in reading order, without the bullets and signs that stand alone. */
export function wordedCells({ cells }: Row): Cell[] {
  const worded = cells.filter(({ text }) => /[\p{L}\p{N}☐☒✓✔✗✘]/u.test(text));
  return readsRightToLeft(worded.map(({ text }) => text).join()) ? worded.reverse() : worded;
}

export function areInLine(a: Cell, b: Cell): boolean {
  const isNear = (one: number, other: number): boolean => Math.abs(one - other) < IN_LINE;
  const overlap = a.left < b.right && b.left < a.right;
  if (RIGHT_TO_LEFT.test(a.text + b.text) && isNear(a.right, b.right)) return true;
  // Justified prose is flush right too, so that edge counts only for numbers.
  return (
    isNear(a.left, b.left) || isNear(a.left + a.right, b.left + b.right) || (isNumber(a) && isNumber(b) && overlap)
  );
}

/** The rows of a region that are a table's, each with those of its later cells that stand in a column. */
export function tableRowsOf(rows: readonly Row[]): Map<Row, Cell[]> {
  const worded = rows.map(wordedCells);
  const table = new Map<Row, Cell[]>();
  for (const [index, row] of rows.entries()) {
    const cells = worded[index] ?? [];
    if (cells.length < 2) continue;
    const near = worded.slice(Math.max(0, index - REACH), index + REACH + 1).filter((other) => other !== cells);
    const others = near.flatMap((other) => other.slice(1));
    const inColumns = cells.slice(1).filter((cell) => others.some((other) => areInLine(cell, other)));
    const isNumberedLine = cells.slice(0, 1).some((first) => isNumber(first) && hasNumbersBelow(first, near));
    if (inColumns.length > 0 || isNumberedLine) table.set(row, inColumns);
  }
  return table;
}

/** A transcript or a bill numbers its lines in the margin, whatever their indentation. */
function hasNumbersBelow(first: Cell, near: readonly Cell[][]): boolean {
  return near.filter(([other]) => other && isNumber(other) && areInLine(first, other)).length >= 3;
}
