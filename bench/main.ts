// ./rig bench [names] [--corpus FOLDER] [--documents FOLDER] [--held-out FOLDER] [--trace FILE] [--peers FOLDER].
// Exits 1 when a figure misses its limit.
import { existsSync, readdirSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { packagePath } from "../src/kit/storage/paths.ts";
import type { Benchmark, Figure } from "./measure.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    corpus: { type: "string" },
    documents: { type: "string" },
    "held-out": { type: "string" },
    trace: { type: "string" },
    peers: { type: "string" },
  },
});
const available = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const mistakes = [
  ...positionals
    .filter((name) => !available.includes(name))
    .map((name) => `There is no benchmark "${name}"; choose from ${available.join(", ")}.`),
  ...Object.values(values)
    .filter((path) => !existsSync(path))
    .map((path) => `${path} does not exist.`),
];
if (mistakes.length > 0) {
  console.error(mistakes.join("\n"));
  process.exit(2);
}

function isMissed({ value, atMost = Infinity, atLeast = -Infinity }: Figure): boolean {
  return !(value <= atMost && value >= atLeast);
}

function row(figure: Figure): string {
  const { name, value, unit, atMost, atLeast, detail = "" } = figure;
  const limit = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined ? `at least ${atLeast}` : "";
  const shown = `${Number.isInteger(value) ? value : Number(value.toPrecision(4))} ${unit}`.trim();
  return `| ${name} | ${shown} | ${limit}${isMissed(figure) ? " **MISSED**" : ""} | ${detail} |`;
}

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}, ${process.platform}`);
for (const name of positionals.length > 0 ? positionals : available) {
  const benchmark: { default: Benchmark } = await import(packagePath("bench", `${name}.bench.ts`));
  const figures = await benchmark.default(values);
  console.log(`\n## ${name}\n`);
  if (typeof figures === "string") {
    console.log(`Not run: ${figures}`);
    continue;
  }
  console.log(["| What | Measured | Limit | Detail |", "|---|---|---|---|", ...figures.map(row)].join("\n"));
  if (figures.some(isMissed)) process.exitCode = 1;
}
