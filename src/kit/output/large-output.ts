// Megabytes of text would freeze the screen while Pi copied, cleaned and outlined them, so workers pass them by file.
import { readFile, rm, writeFile } from "node:fs/promises";
import { runIsolated } from "../process/isolate.ts";
import { type Output, present, type TextResult } from "./output.ts";
import { newSpillPath } from "./spill.ts";

const LARGE_CHARS = 500_000;

/** Text, or the file in which a worker left it. */
export type HandedText = string | { file: string };

export type LargeOutput = Omit<Output, "body"> & { body: HandedText };

export async function handToParent(text: string): Promise<HandedText> {
  if (text.length < LARGE_CHARS) return text;
  const file = await newSpillPath("handed", "txt");
  await writeFile(file, text, { mode: 0o600, flag: "wx" });
  return { file };
}

/** Works once: it removes the file. */
export async function takeFromWorker(handed: HandedText): Promise<string> {
  if (typeof handed === "string") return handed;
  return readFile(handed.file, "utf8").finally(() => rm(handed.file, { force: true }));
}

/** The output gate, run in a worker when the body is large. */
export function presentLarge({ body, ...rest }: LargeOutput, signal?: AbortSignal): Promise<TextResult> {
  if (typeof body === "string" && body.length < LARGE_CHARS) return present({ ...rest, body });
  return runIsolated("output", { ...rest, body }, { timeoutMs: 60_000, signal });
}
