// The lines and areas that a page paints, and where.
import { getResolvedPDFJS } from "unpdf";
import { type PdfPage, turned } from "./runs.ts";

export interface Shape {
  left: number;
  bottom: number;
  right: number;
  top: number;
  isFilled: boolean;
  /** The longest step that runs neither across nor down the page. A plain rectangle has 0. */
  slant: number;
}

type Matrix = number[];
type Point = [x: number, y: number];

const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];
const WITHOUT_ANNOTATIONS = 0;
/** pdf.js packs a path as codes, each followed by its points: move, line, cubic curve, quadratic curve, close. */
const POINTS_AFTER_CODE = [1, 1, 3, 2, 0];
const MOVE = 0;
/** Points. A rule may be this much out of level. */
const LEVEL = 0.5;

/** Positions are in the frame of text that runs at `angle`. */
export async function shapesOf(page: PdfPage, angle: number): Promise<Shape[]> {
  const { OPS, Util } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: WITHOUT_ANNOTATIONS });
  const shapes: Shape[] = [];
  const saved: Matrix[] = [];
  const across = turned(1, 0, angle);
  const upright = [across.x, across.y, -across.y, across.x, 0, 0];
  let frame = upright;
  for (const [index, operator] of fnArray.entries()) {
    const operands = argsArray[index];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(frame);
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) frame = saved.pop() ?? upright;
    if (operator === OPS.transform) frame = Util.transform(frame, operands);
    if (operator === OPS.paintFormXObjectBegin) frame = Util.transform(frame, operands[0] ?? IDENTITY);
    if (operator !== OPS.constructPath) continue;
    const [paint, [path]]: [number, [Float32Array | null]] = operands;
    // A path that is ended unpainted only clips.
    if (paint === OPS.endPath || !path) continue;
    const isFilled = paint !== OPS.stroke && paint !== OPS.closeStroke;
    for (const points of outlinesOf(path, frame)) shapes.push(shapeOf(points, isFilled));
  }
  return shapes;
}

/** The corners of each stretch that is drawn without lifting the pen. */
function outlinesOf(path: Float32Array, [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0]: Matrix): Point[][] {
  const outlines: Point[][] = [];
  let at = 0;
  while (at < path.length) {
    const code = path[at] ?? MOVE;
    const count = POINTS_AFTER_CODE[code] ?? 0;
    at += 1 + count * 2;
    if (count === 0) continue;
    if (code === MOVE) outlines.push([]);
    const [x = 0, y = 0] = path.subarray(at - 2, at);
    outlines.at(-1)?.push([a * x + c * y + e, b * x + d * y + f]);
  }
  return outlines.filter((points) => points.length > 1);
}

function shapeOf(points: readonly Point[], isFilled: boolean): Shape {
  const shape = { left: Infinity, bottom: Infinity, right: -Infinity, top: -Infinity, isFilled, slant: 0 };
  for (const [index, [x, y]] of points.entries()) {
    shape.left = Math.min(shape.left, x);
    shape.right = Math.max(shape.right, x);
    shape.bottom = Math.min(shape.bottom, y);
    shape.top = Math.max(shape.top, y);
    const [fromX, fromY] = points[index - 1] ?? [x, y];
    const [across, down] = [Math.abs(x - fromX), Math.abs(y - fromY)];
    if (across > LEVEL && down > LEVEL) shape.slant = Math.max(shape.slant, Math.hypot(across, down));
  }
  return shape;
}
