// A wide table often turns its headings on their side. Read apart, they would no longer name their columns.
import { type Cell, cellsOf } from "./cells.ts";
import { type Run, turned } from "./runs.ts";

const FEWEST_HEADINGS = 3;
/** Ems between the baselines of one heading's lines. */
const LINE_SPACING = 1.35;

/** The runs of each direction, most of the page first, with sideways headings stood upright above their columns. */
export function directionsOf(runs: readonly Run[]): Run[][] {
  const [main = [], ...others] = [...Map.groupBy(runs, ({ angle }) => angle).values()].sort(
    (a, b) => b.length - a.length,
  );
  const angle = main[0]?.angle ?? 0;
  const stood = others.map((direction) => standUp(direction, angle));
  const apart = others.filter((_direction, index) => !stood[index]);
  return [main.concat(stood.flatMap((headings) => headings ?? [])), ...apart];
}

function standUp(runs: readonly Run[], angle: number): Run[] | undefined {
  const turn = (runs[0]?.angle ?? 0) - angle;
  if (Math.abs(turn) % 180 !== 90) return undefined;
  // Headings that stand on one rule start together.
  const rows = [...Map.groupBy(cellsOf(runs), ({ left }) => Math.round(left / 3)).values()].map(headingsOf);
  const inRows = rows.filter(({ length }) => length >= FEWEST_HEADINGS).flat(2).length;
  if (inRows < rows.flat(2).length * 0.6) return undefined;
  return rows.flat().map((lines) => {
    const feet = lines.map(({ left, y }) => turned(left, y, -turn));
    const size = lines[0]?.size ?? 1;
    const x = feet.reduce((sum, foot) => sum + foot.x, 0) / feet.length - size / 2;
    return { text: lines.map(({ text }) => text).join(" "), x, y: feet[0]?.y ?? 0, width: size / 2, size, angle };
  });
}

function headingsOf(cells: readonly Cell[]): Cell[][] {
  const headings: Cell[][] = [];
  for (const [index, cell] of cells.entries()) {
    const drop = (cells[index - 1]?.y ?? Infinity) - cell.y;
    if (drop < cell.size * LINE_SPACING) headings.at(-1)?.push(cell);
    else headings.push([cell]);
  }
  return headings;
}
