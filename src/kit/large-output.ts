import { runIsolated } from "./isolate.ts";
import { type Output, present, type TextResult } from "./output.ts";

const LARGE_CHARS = 500_000;

/** The output gate for a body that may run to megabytes, where cleaning and outlining it would freeze the screen. */
export function presentLarge(output: Output, signal?: AbortSignal): Promise<TextResult> {
  if (output.body.length < LARGE_CHARS) return present(output);
  return runIsolated("output", output, { timeoutMs: 60_000, signal });
}
