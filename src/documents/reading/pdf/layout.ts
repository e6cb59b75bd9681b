// Writes a page from the positions of its text alone. Every printed row stays one line.
import { codeBlock, pipeTable } from "../../../kit/output/markdown.ts";
import { type Cell, isNumber, type Row } from "./cells.ts";
import { disagreement } from "./check.ts";
import type { Region } from "./columns.ts";
import { tableRowsOf } from "./grid.ts";
import { keyOf } from "./keys.ts";
import { readsRightToLeft } from "./right-to-left.ts";

const LIST_MARKER = /^([^\p{L}\p{N}]|[([]?\w{1,3}[.)\]])$/u;
const WIDEST_LINE = 400;
/** Ems between baselines that end a paragraph, and a table. */
const PARAGRAPH_GAP = 1.7;
const TABLE_GAP = 3.5;
/** Rows of one cell that may stand inside a table: a wrapped cell, or a subheading. */
const MOST_ROWS_BETWEEN = 4;

/** `draft` is the engine's Markdown. Its headings, listings and tables are kept where they match what is printed. */
export function layOut(regions: readonly Region[], draft = ""): string {
  const headings = new Map(draft.match(/^#+ .*/gm)?.map((heading) => [keyOf(heading), heading]));
  headings.delete("");
  const listings = keyOf(draft.match(/^```[\s\S]*?^```/gm)?.join("") ?? "");
  const tables = draft.match(/^\|.*(?:\n\|.*)+/gm) ?? [];
  const writeLine = (row: Row): string => {
    const heading = headings.get(keyOf(textOf(row)));
    return heading ? `\n${heading}\n` : textOf(row);
  };
  const blocks = regions.flatMap(blocksOf).map(({ rows, isTable }) => {
    const key = keyOf(rows.map(textOf).join(" "));
    const isListing = rows.length > 1 && key !== "" && listings.includes(key);
    if (isListing) return codeBlock(spaced(rows));
    if (!isTable || rows.every(isListLine)) return headings.get(key) ?? rows.map(writeLine).join("\n").trim();
    const matches = (table: string): boolean => keyOf(table).length === key.length && !disagreement(table, [rows]);
    return tables.find(matches) ?? asTable(rows) ?? codeBlock(spaced(rows));
  });
  return blocks.join("\n\n");
}

function isListLine({ cells }: Row): boolean {
  return cells.length === 1 || (cells.length === 2 && LIST_MARKER.test(cells[0]?.text ?? ""));
}

export function textOf({ cells }: Row): string {
  const texts = cells.map(({ text }) => text);
  return (readsRightToLeft(texts.join()) ? texts.reverse() : texts).join("  ");
}

function blocksOf(rows: Region): { rows: Row[]; isTable: boolean }[] {
  const table = tableRowsOf(rows);
  const dropTo = (index: number): number => {
    const [above, row] = [rows[index - 1], rows[index]];
    return above && row ? (above.y - row.y) / row.size : Infinity;
  };
  const isTableRow = (row: Row): boolean => table.has(row) || row.cells.length > (row.cells.some(isNumber) ? 2 : 3);
  const blocks: { rows: Row[]; isTable: boolean }[] = [];
  for (const [index, row] of rows.entries()) {
    const block = blocks.at(-1);
    const drop = dropTo(index);
    const goesOn = row.cells.length > 1 || rows.slice(index, index + MOST_ROWS_BETWEEN + 1).some(isTableRow);
    const staysInTable = block?.isTable === true && drop < TABLE_GAP && (goesOn || drop < 1.3);
    const heads =
      row.cells.length > 1 && dropTo(index + 1) < TABLE_GAP && rows.slice(index + 1, index + 3).some(isTableRow);
    const isTable = staysInTable || heads || isTableRow(row);
    // Double-spaced text has a wide gap between all its lines.
    const spacing = Math.min(dropTo(index - 1), dropTo(index + 1));
    const isSpacedAlike = drop < 2.6 && drop < spacing * 1.1;
    const isSameSize = Math.abs(row.size - (rows[index - 1]?.size ?? 0)) < 1;
    const staysInProse = !isTable && !block?.isTable && isSameSize && (drop < PARAGRAPH_GAP || isSpacedAlike);
    if (block && (staysInTable || staysInProse)) block.rows.push(row);
    else blocks.push({ rows: [row], isTable });
  }
  return blocks;
}

/** A pipe table, if the cells fall into columns that leave no doubt: none spans two, and no two share one. */
function asTable(rows: readonly Row[]): string | undefined {
  const columns: { left: number; right: number }[] = [];
  for (const { left, right } of rows.flatMap(({ cells }) => cells).sort((a, b) => a.left - b.left)) {
    const column = columns.at(-1);
    if (column && left < column.right) column.right = Math.max(column.right, right);
    else columns.push({ left, right });
  }
  const columnOf = (cell: Cell): number => columns.findLastIndex(({ left }) => left <= cell.left);
  const placed = rows.map(({ cells }) => new Map(cells.map((cell) => [columnOf(cell), cell.text])));
  if (rows.length < 2 || placed.some(({ size }, index) => size !== rows[index]?.cells.length)) return undefined;
  const grid = placed.map((cells) => columns.map((_column, index) => cells.get(index) ?? ""));
  return pipeTable(readsRightToLeft(grid.join()) ? grid.map((cells) => cells.reverse()) : grid);
}

/** Each cell starts at the character that matches its place, further right only if a longer text pushes all rows. */
function spaced(rows: readonly Row[]): string {
  if (readsRightToLeft(rows.map(textOf).join())) return rows.map(textOf).join("\n");
  const cells = rows.flatMap((row, line) => row.cells.map((cell) => ({ ...cell, line })));
  cells.sort((a, b) => a.left - b.left);
  const pitches = cells.map(({ left, right, text }) => (right - left) / text.length).sort((a, b) => a - b);
  const pitch = Math.max(pitches[pitches.length >> 1] ?? 0, 2);
  const lines = rows.map(() => "");
  let origin = cells[0]?.left ?? 0;
  for (const edge of Map.groupBy(cells, ({ left }) => Math.round(left / 2)).values()) {
    const left = edge[0]?.left ?? 0;
    const taken = edge.map(({ line }) => (lines[line] ? lines[line].length + 2 : 0));
    const place = Math.round((left - origin) / pitch);
    const start = Math.max(place, ...taken);
    origin -= (start - place) * pitch;
    for (const { line, text } of edge) {
      const before = lines[line] ? `${lines[line]}  ` : "";
      lines[line] = before.padEnd(Math.min(start, WIDEST_LINE)) + text;
    }
  }
  return lines.join("\n");
}
