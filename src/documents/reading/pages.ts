import { plural } from "../../kit/output/text.ts";

/** The numbers that `1-3,7,10-` selects, in order. A range may run past the end; its start may not. */
export function selectPages(selection: string | undefined, total: number, unit: string): number[] {
  const all = Array.from({ length: total }, (_, index) => index + 1);
  const items = (selection ?? "").replace(/\s*[-–]\s*/g, "-").match(/[^\s,;]+/g);
  if (!items) return all;
  const ranges = items.map((item) => {
    const [, from = "", dash, to] = /^(\d+)(?:(-)(\d*))?$/.exec(item) ?? [];
    const first = Number(from);
    const last = dash ? Number(to || Infinity) : first;
    if (first < 1 || last < first) throw new Error(`"${item}" is not a range of ${unit}s. Write it like 1-3,7.`);
    if (first > total) throw new Error(`It has ${plural(total, unit)}, so there is no ${unit} ${first}.`);
    return { first, last };
  });
  return all.filter((number) => ranges.some(({ first, last }) => number >= first && number <= last));
}

/** The reverse: ascending numbers as `1-3, 7`. */
export function describePages(numbers: readonly number[]): string {
  const ranges: [number, number][] = [];
  for (const number of numbers) {
    const open = ranges.at(-1);
    if (open?.[1] === number - 1) open[1] = number;
    else ranges.push([number, number]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(", ");
}
