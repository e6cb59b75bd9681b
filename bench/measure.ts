import { execFileSync } from "node:child_process";

export interface Figure {
  name: string;
  value: number;
  unit: string;
  atMost?: number;
  atLeast?: number;
  /** The measurements behind a ratio. */
  detail?: string;
}

export interface BenchOptions {
  /** A folder of pages and documents with expectations, from `--corpus`. */
  corpus?: string;
  /** A folder of documents, from `--documents`. Its development two thirds are read. */
  documents?: string;
  /** The same folder, from `--held-out`, to read its other third. */
  "held-out"?: string;
  /** A recorded session's shape, from `--trace`. */
  trace?: string;
  /** A folder where npm installed other packages to compare with, from `--peers`. */
  peers?: string;
}

/** The default export of a `*.bench.ts` file. It returns a sentence when it lacks an input. */
export type Benchmark = (options: BenchOptions) => Promise<Figure[] | string>;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function residentMegabytes(pid: number | undefined): number {
  return Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`], { encoding: "utf8" })) / 1024;
}

/** The resident megabytes of a process and of each one below it. */
export function processTree(pid: number | undefined): number[] {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" });
  const rows = table.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const from = ([id, , kilobytes = 0]: number[]): number[] => [
    kilobytes / 1024,
    ...rows.filter(([, parent]) => parent === id).flatMap(from),
  ];
  return rows.filter(([id]) => id === pid).flatMap(from);
}
