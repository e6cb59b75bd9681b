import { run } from "../../kit/process/processes.ts";
import { timeoutFor } from "./limits.ts";
import { regionsOf } from "./pdf/columns.ts";
import { layOut } from "./pdf/layout.ts";
import type { Run } from "./pdf/runs.ts";

/** At about 300 dots to the inch. */
const PIXELS_PER_POINT = 4;
/** Percent. A word that tesseract is less sure of is marked. */
const SURE = 60;

interface Word {
  line: string;
  text: string;
  left: number;
  width: number;
  bottom: number;
  height: number;
  confidence: number;
}

export interface Recognised {
  markdown: string;
  /** The mean over the words, in percent. */
  confidence: number;
}

/** Reads an image with the tesseract program. Undefined when it finds no words. */
export async function recognise(image: Buffer, signal?: AbortSignal): Promise<Recognised | undefined> {
  // Its threads only slow it down on a busy machine.
  const env = { ...process.env, OMP_THREAD_LIMIT: "1" };
  const args = ["stdin", "stdout", "--psm", "1", "-l", process.env.PI_DOC_TO_MD_OCR_LANGUAGES || "eng", "tsv"];
  const { code, stdout, stderr } = await run("tesseract", args, {
    input: image,
    env,
    timeoutMs: timeoutFor("CONVERT"),
    signal,
  });
  if (code !== 0) throw new Error(`tesseract failed: ${stderr.trim().split("\n").slice(-3).join(" ")}`);
  const words = stdout.split("\n").slice(1).flatMap(wordOf);
  if (words.length === 0) return undefined;
  const lines = [...Map.groupBy(words, ({ line }) => line).values()];
  const isSideways = words.filter(({ width, height }) => height > width).length > words.length / 2;
  // Tesseract reads a table down its columns, so the rows are rebuilt from where the words stand.
  const markdown = isSideways
    ? lines.map((line) => line.map(({ text }) => text).join(" ")).join("\n")
    : layOut(regionsOf(lines.flatMap(runsOf)));
  return {
    markdown,
    confidence: Math.round(words.reduce((sum, { confidence }) => sum + confidence, 0) / words.length),
  };
}

function wordOf(row: string): Word[] {
  const fields = row.split("\t");
  const [left = 0, top = 0, width = 0, height = 0, confidence = 0] = fields.slice(6, 11).map(Number);
  const text = fields[11]?.trim();
  if (!text) return [];
  const shown = confidence < SURE ? `${text}(?)` : text;
  return [{ line: fields.slice(1, 5).join(), text: shown, left, width, bottom: top + height, height, confidence }];
}

/** The words of a line share its baseline, whatever their descenders. */
function runsOf(line: readonly Word[]): Run[] {
  const bottoms = line.map(({ bottom }) => bottom).sort((a, b) => a - b);
  const heights = line.map(({ height }) => height).sort((a, b) => a - b);
  const y = -(bottoms[Math.floor(line.length / 3)] ?? 0) / PIXELS_PER_POINT;
  const size = ((heights[line.length >> 1] ?? 1) * 1.4) / PIXELS_PER_POINT;
  return line.map(({ text, left, width }) => ({
    text: `${text} `,
    x: left / PIXELS_PER_POINT,
    y,
    width: width / PIXELS_PER_POINT,
    size,
    angle: 0,
  }));
}
