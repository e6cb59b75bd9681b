// Tells the shapes that say something, which text cannot show, from rules, frames and shading.
import type { Finding } from "./page.ts";
import type { Run } from "./runs.ts";
import type { Shape } from "./shapes.ts";

/** Only a map or a dense plot has more. */
const MOST_SHAPES = 5000;
/** All sizes are in points. */
const BOX_SIDE = { least: 5, most: 20 };
const SMALLEST_CHART = 50;
const LONGEST_ROUNDED_CORNER = 20;
const THINNEST_BAR = 4;
const FEWEST_BARS = 3;

const widthOf = ({ left, right }: Shape): number => right - left;
const heightOf = ({ bottom, top }: Shape): number => top - bottom;

export function drawingsIn(shapes: readonly Shape[], runs: readonly Run[]): Finding[] {
  if (shapes.length > MOST_SHAPES) return ["figures"];
  const findings: Finding[] = [];
  if (shapes.some(isLargeAndSlanted) || hasBars(shapes, runs)) findings.push("figures");
  const labelled = shapes.filter((shape) => isBox(shape) && runs.some((run) => labels(run, shape)));
  if (labelled.some((box) => shapes.some((shape) => marks(shape, box)))) findings.push("ticks");
  return findings;
}

function isLargeAndSlanted(shape: Shape): boolean {
  return shape.slant > LONGEST_ROUNDED_CORNER && Math.min(widthOf(shape), heightOf(shape)) > SMALLEST_CHART;
}

/** Bars start on one line and are equally thick, but differ in length. Shading has text on it. */
function hasBars(shapes: readonly Shape[], runs: readonly Run[]): boolean {
  const blocks = shapes.filter(
    (shape) => shape.isFilled && shape.slant === 0 && Math.min(widthOf(shape), heightOf(shape)) >= THINNEST_BAR,
  );
  const rounded = (...values: number[]): string => values.map(Math.round).join();
  const columns = Map.groupBy(blocks, (block) => rounded(block.bottom, widthOf(block)));
  const rows = Map.groupBy(blocks, (block) => rounded(block.left, heightOf(block)));
  const areBars = (group: readonly Shape[]): boolean => {
    const sizes = new Set(group.map((block) => rounded(widthOf(block), heightOf(block))));
    return sizes.size >= FEWEST_BARS && !group.some((block) => runs.some(({ x, y }) => holds(block, x + 1, y + 1)));
  };
  return [...columns.values(), ...rows.values()].some(areBars);
}

function isBox(shape: Shape): boolean {
  const side = widthOf(shape);
  return side >= BOX_SIDE.least && side <= BOX_SIDE.most && Math.abs(side - heightOf(shape)) < 1.5;
}

function labels({ x, y, width, size }: Run, box: Shape): boolean {
  const gap = Math.max(x - box.right, box.left - x - width);
  return gap >= 0 && gap < size * 2 && y > box.bottom - size / 2 && y < box.top;
}

/** A tick or a cross, which may overshoot, or a smaller blot. An outline of the box itself is neither. */
function marks(mark: Shape, box: Shape): boolean {
  const isOnBox = holds(box, (mark.left + mark.right) / 2, (mark.bottom + mark.top) / 2);
  if (mark === box || !isOnBox) return false;
  const share = Math.min(widthOf(mark), heightOf(mark)) / widthOf(box);
  if (share < 0.3) return false;
  if (mark.slant > 0 && box.slant === 0) return share < 2;
  return mark.isFilled && !box.isFilled && share < 0.8;
}

function holds({ left, right, bottom, top }: Shape, x: number, y: number): boolean {
  return x >= left && x <= right && y >= bottom && y <= top;
}
