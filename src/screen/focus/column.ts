export interface Column {
  on: boolean;
  width: number;
  /** From -100, flush left, to 100, flush right. */
  bias: number;
}

export const DEFAULT_COLUMN: Column = { on: false, width: 100, bias: 0 };
export const WIDTH = { minimum: 20, maximum: 1000 };
export const BIAS = { minimum: -100, maximum: 100 };

export function place({ width, bias }: Column, columns: number): { margin: number; width: number } {
  const slack = Math.max(0, columns - width);
  return { margin: Math.floor((slack * (100 + bias)) / 200), width: columns - slack };
}
