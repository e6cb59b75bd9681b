// Cuts a page at the gutters between columns of prose. The columns of a table are left together.
import { type Cell, cellsOf, isProse, type Row, rowsOf } from "./cells.ts";
import { readsRightToLeft } from "./right-to-left.ts";
import type { Run } from "./runs.ts";
import { directionsOf } from "./upright.ts";

/** Rows that are read from top to bottom. */
export type Region = Row[];

const FEWEST_LINES = 3;
const MOST_CUTS_DEEP = 12;
const MOST_GUTTERS_TRIED = 40;
/** Ems between baselines that set a header, a footer or a table apart. */
const APART = 1.9;

interface Cut {
  x: number;
  band: Row[];
  /** Lines of prose along the gutter. */
  weight: number;
}

/** In reading order. Text that is turned another way than most of the page comes last. */
export function regionsOf(runs: readonly Run[]): Region[] {
  return directionsOf(runs).flatMap((direction) => {
    const cells = cellsOf(direction);
    return divide(rowsOf(cells), new Set(cells.filter(isProse)), MOST_CUTS_DEEP);
  });
}

function divide(rows: Row[], prose: ReadonlySet<Cell>, depth: number): Region[] {
  if (rows.length === 0) return [];
  const [cut] = depth > 0 ? cutsIn(rows, prose).sort((a, b) => b.weight - a.weight) : [];
  if (!cut) return [rows];
  const [first] = cut.band;
  const start = first ? rows.indexOf(first) : 0;
  const cells = cut.band.flatMap((row) => row.cells);
  const sides = [cells.filter(({ left }) => left < cut.x), cells.filter(({ left }) => left >= cut.x)].map(rowsOf);
  if (readsRightToLeft(cells.map(({ text }) => text).join())) sides.reverse();
  const pieces = [rows.slice(0, start), ...sides, rows.slice(start + cut.band.length)];
  return pieces.flatMap((piece) => divide(piece, prose, depth - 1));
}

function cutsIn(rows: readonly Row[], prose: ReadonlySet<Cell>): Cut[] {
  const edges = Map.groupBy(
    rows.flatMap(({ cells }) => cells),
    ({ left }) => Math.floor(left / 2) * 2,
  );
  const gutters = [...edges]
    .filter(([, cells]) => cells.length >= 2)
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_GUTTERS_TRIED);
  // A gutter may be narrow, or have an opening quotation mark hanging into it.
  const places = gutters.flatMap(([edge]) => [edge - 4, edge - 0.5]);
  return places.flatMap((x) =>
    bandsAlong(rows, x, prose)
      .map((band) => ({ x, band, weight: weigh(band, x, prose) }))
      .filter(({ weight }) => weight > 0),
  );
}

/** The stretches of rows in which nothing crosses `x`. */
function bandsAlong(rows: readonly Row[], x: number, prose: ReadonlySet<Cell>): Row[][] {
  const clear: Row[][] = [[]];
  for (const row of rows) {
    if (row.cells.some(({ left, right }) => left < x && right > x)) clear.push([]);
    else clear.at(-1)?.push(row);
  }
  return clear.filter((band) => band.length >= FEWEST_LINES).flatMap((band) => withoutWideParts(band, x, prose));
}

/** A running header or a table may span the columns, and happen to be blank at the gutter. */
function withoutWideParts(band: readonly Row[], x: number, prose: ReadonlySet<Cell>): Row[][] {
  const parts: Row[][] = [];
  for (const [index, row] of band.entries()) {
    const drop = (band[index - 1]?.y ?? Infinity) - row.y;
    if (drop > row.size * APART) parts.push([row]);
    else parts.at(-1)?.push(row);
  }
  const spans = ({ cells }: Row): boolean => cells.some(({ left }) => left < x) && cells.some(({ left }) => left >= x);
  const bands: Row[][] = [[]];
  for (const [index, part] of parts.entries()) {
    const isOuter = index === 0 || index === parts.length - 1;
    const proseCount = part.flatMap(({ cells }) => cells).filter((cell) => prose.has(cell)).length;
    const isTableRow = (row: Row): boolean => spans(row) && row.cells.length > 2;
    const isWide = (isOuter && part.length === 1) || (proseCount < 2 && part.every(isTableRow));
    if (isWide) bands.push([]);
    else bands.at(-1)?.push(...part);
  }
  return bands;
}

/** How strongly the two sides of `x` look like separate columns, and not like cells that belong together. */
function weigh(band: readonly Row[], x: number, prose: ReadonlySet<Cell>): number {
  const before = band.flatMap(({ cells }) => cells.findLast(({ left }) => left < x) ?? []);
  const after = band.flatMap(({ cells }) => cells.find(({ left }) => left >= x) ?? []);
  const [left = [], right = []] = [before, after].map((side) => side.filter((cell) => prose.has(cell)));
  const weight = left.length + right.length;
  const flowsLeft = flows(left, before);
  const flowsRight = flows(right, after);
  if ((!flowsLeft && !flowsRight) || startTogether(before, after)) return 0;

  const baselines = new Set(before.map(({ y }) => Math.round(y)));
  const level = after.filter(({ y }) => baselines.has(Math.round(y))).length;
  const fewer = Math.min(before.length, after.length);
  const [leftWidth, rightWidth] = [usualWidth(left), usualWidth(right)];
  const areAlike = Math.min(leftWidth, rightWidth) > Math.max(leftWidth, rightWidth) * 0.8;
  if (flowsLeft && flowsRight) return areAlike || level < fewer * 0.7 || runsOn(left, right) ? weight : 0;
  // Beside prose there may be a table, a figure or the end of the text. A table's own cells are level.
  const other = band.flatMap(({ cells }) => cells.filter((cell) => cell.left < x === flowsRight));
  const otherWidth = Math.max(...other.map(({ right }) => right)) - Math.min(...other.map(({ left }) => left));
  const isColumnWide = otherWidth > (flowsLeft ? leftWidth : rightWidth) * 0.5;
  return fewer > 0 && isColumnWide && (level < fewer * 0.5 || (areAlike && weight > 8)) ? weight : 0;
}

/** In a table of paragraphs, the shorter cell leaves a hole, and both sides begin again on one line. */
function startTogether(one: readonly Cell[], other: readonly Cell[]): boolean {
  const followsHole = (side: readonly Cell[], index: number): boolean => {
    const [above, cell] = [side[index - 1], side[index]];
    return above !== undefined && cell !== undefined && above.y - cell.y > cell.size * 1.45;
  };
  const restarts = (side: readonly Cell[], beside: readonly Cell[]): boolean[] =>
    side
      .filter((_cell, index) => followsHole(side, index))
      .map(({ y }) => {
        const level = beside.findIndex((cell) => Math.abs(cell.y - y) < 1);
        const text = beside[level]?.text;
        const endsAbove = followsHole(beside, level) || /[.?!]$/.test(beside[level - 1]?.text ?? "");
        return text !== undefined && endsAbove && !/^\p{Ll}/u.test(text);
      });
  const all = [...restarts(one, other), ...restarts(other, one)];
  return all.length >= 3 && all.filter(Boolean).length >= all.length * 0.85;
}

/** Running text fills most of its lines, and its sentences go on from one line to the next. */
function flows(lines: readonly Cell[], side: readonly Cell[]): boolean {
  // A script without capitals does not show where a sentence goes on, so it takes more lines to be sure.
  const isCaseless = lines.every(({ text }) => !/^\p{Ll}/u.test(text));
  if (lines.length < FEWEST_LINES * (isCaseless ? 2 : 1) || lines.length < side.length * 0.4) return false;
  const full = usualWidth(lines) * 0.75;
  const filled = lines.filter(({ left, right }) => right - left > full);
  return filled.length >= lines.length * 0.6 && continuing(lines) >= 0.3;
}

/** The share of lines that do not start as a sentence or an entry would. */
function continuing(lines: readonly Cell[]): number {
  return lines.filter(({ text }) => /^[\p{Ll}\p{Lo}]/u.test(text)).length / lines.length;
}

function runsOn(left: readonly Cell[], right: readonly Cell[]): boolean {
  return [left, right].every((lines) => lines.length >= 8 && continuing(lines) > 0.7);
}

function usualWidth(cells: readonly Cell[]): number {
  const widths = cells.map(({ left, right }) => right - left).sort((a, b) => a - b);
  return widths[Math.floor(widths.length * 0.75)] ?? 0;
}
