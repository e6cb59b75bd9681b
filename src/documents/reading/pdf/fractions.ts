// A fraction within a line is two small numbers, one above the other. Its bar is drawn, and so is not in the text.
import { inScript } from "../scripts.ts";
import type { Run } from "./runs.ts";

const DIGITS = /^\d{1,3}$/;
/** In sizes of the line's text. A narrower gap is no space. */
const SPACE = 0.2;

export function withFractions(runs: readonly Run[]): Run[] {
  const joined: Run[] = [];
  for (let index = 0; index < runs.length; index++) {
    const [upper, lower, after] = runs.slice(index, index + 3);
    if (!upper) break;
    const fraction = lower && fractionOf(upper, lower, joined.at(-1), after);
    joined.push(fraction ?? upper);
    if (fraction) index++;
  }
  return joined;
}

function fractionOf(upper: Run, lower: Run, before: Run | undefined, after: Run | undefined): Run | undefined {
  if (!DIGITS.test(upper.text) || !DIGITS.test(lower.text)) return undefined;
  const isCentred = Math.abs(upper.x + upper.width / 2 - lower.x - lower.width / 2) < upper.size * 0.1;
  const x = Math.min(upper.x, lower.x);
  const width = Math.max(upper.width, lower.width);
  const gapTo = (run: Run): number => Math.max(x - run.x - run.width, run.x - x - width) / run.size;
  const isBeside = (run: Run | undefined): run is Run =>
    run !== undefined && upper.size < run.size * 0.86 && upper.y > run.y && run.y > lower.y && gapTo(run) < 1;
  const line = [before, after].find(isBeside);
  if (!isCentred || !line || upper.y - lower.y > line.size * 1.2) return undefined;
  // On a letter they are an exponent and an index, or an isotope's numbers.
  const isOn = (run: Run | undefined, edge: RegExp): boolean =>
    isBeside(run) && edge.test(run.text) && gapTo(run) < SPACE;
  if (isOn(before, /[^\d\s(=+−-]$/) || isOn(after, /^\p{Lu}/u)) return undefined;
  const text = `${inScript(upper.text, "sup")}⁄${inScript(lower.text, "sub")}`;
  return { ...line, text, x, width };
}
