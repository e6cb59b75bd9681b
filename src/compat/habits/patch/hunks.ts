// Applies hunks to a text. What a hunk does not change stays byte for byte, line ends too.
import { clip } from "../../../kit/output/text.ts";
import type { Hunk } from "./parse.ts";

const BOM = "\ufeff";
/** From strict to lenient, since models get blanks and typography slightly wrong. */
const FOLDS: ((line: string) => string)[] = [
  (line) => line.replace(/\r?\n$/, ""),
  (line) => line.trimEnd(),
  (line) => line.trim(),
  (line) => line.trim().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[‐-―]/g, "-").replace(/\s/g, " "),
];

export interface Patched {
  text: string;
  /** About hunks that would have fitted elsewhere too. */
  doubts: string[];
}

export function applyHunks(before: string, hunks: readonly Hunk[]): Patched {
  const bom = before.startsWith(BOM) ? BOM : "";
  const body = before.slice(bom.length);
  const newline = /\r?\n/.exec(body)?.[0] ?? "\n";
  const lacksLastNewline = body !== "" && !body.endsWith("\n");
  const lines = (lacksLastNewline ? body + newline : body).match(/[^\n]*\n/g) ?? [];
  const parts: string[] = [];
  const doubts: string[] = [];
  let cursor = 0;
  for (const [index, written] of hunks.entries()) {
    const { hunk, start, isAmbiguous } = place(lines, written, cursor, index + 1);
    if (isAmbiguous)
      doubts.push(`hunk ${index + 1} fits in several places, and went to the first, at line ${start + 1}`);
    parts.push(lines.slice(cursor, start).join(""));
    cursor = start;
    for (const line of hunk.lines) {
      if (line.startsWith("+")) parts.push(line.slice(1) + newline);
      else if (line.startsWith("-")) cursor++;
      else parts.push(lines[cursor++] ?? "");
    }
  }
  const text = parts.join("") + lines.slice(cursor).join("");
  return { text: bom + (lacksLastNewline ? text.replace(/\r?\n$/, "") : text), doubts };
}

interface Placed {
  hunk: Hunk;
  start: number;
  isAmbiguous: boolean;
}

function place(lines: string[], hunk: Hunk, cursor: number, number: number): Placed {
  let from = cursor;
  for (const anchor of hunk.anchors) {
    const [at] = find(lines, [anchor], from);
    // Several hunks may name the function that the first of them has entered.
    if (at !== undefined) from = at + 1;
    else if (find(lines, [anchor], 0).length === 0) throw notFound(`the line after @@ in hunk ${number}`, [anchor]);
  }
  const old = hunk.lines.filter((line) => !line.startsWith("+")).map((line) => line.slice(1));
  if (old.length === 0) {
    return { hunk, start: hunk.anchors.length > 0 && !hunk.isAtEnd ? from : lines.length, isAmbiguous: false };
  }
  // A hunk may repeat its anchor as its first line.
  const repeatsAnchor = old[0]?.trim() === hunk.anchors.at(-1);
  const earliest = Math.max(cursor, repeatsAnchor ? from - 1 : from, hunk.isAtEnd ? lines.length - old.length : 0);
  const [start, second] = find(lines, old, earliest);
  if (start !== undefined) return { hunk, start, isAmbiguous: second !== undefined && hunk.anchors.length === 0 };
  // An empty line between two hunks reads as context.
  if (hunk.lines.at(-1) === " " && old.length > 1) {
    return place(lines, { ...hunk, lines: hunk.lines.slice(0, -1) }, cursor, number);
  }
  throw notFound(`the old text of hunk ${number}`, old);
}

/** The first two places from `from` on, by the strictest comparison that finds any. */
function find(lines: string[], wanted: string[], from: number): number[] {
  for (const fold of FOLDS) {
    const folded = wanted.map(fold);
    const found: number[] = [];
    for (let at = from; at + wanted.length <= lines.length && found.length < 2; at++) {
      if (folded.every((line, offset) => fold(lines[at + offset] ?? "") === line)) found.push(at);
    }
    if (found.length > 0) return found;
  }
  return [];
}

function notFound(what: string, lines: string[]): Error {
  const remedy = "Read the file, and give the hunks in its order.";
  return new Error(`${what} was not found. ${remedy} Looked for:\n${clip(lines.join("\n"), 600)}`);
}
