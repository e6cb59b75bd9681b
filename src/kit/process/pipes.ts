// Reads a child's output through the mask.
import type { ChildProcess } from "node:child_process";
import type { Mask } from "../ports/masking.ts";
import type { ProcessEntry } from "../ports/processes.ts";

/** Returns a function that stops reading, and prints what the mask still held back. */
export function readPipes(child: ChildProcess, mask: Mask | undefined, print: ProcessEntry["print"]): () => void {
  const pipes = [["out", child.stdout] as const, ["err", child.stderr] as const];
  const stops = pipes.map(([stream, pipe]) => {
    const masked = mask?.stream();
    const onData = (chunk: Buffer): void => print(stream, masked?.write(chunk) ?? chunk, masked?.peek());
    const flush = (): void => {
      const rest = masked?.end();
      if (rest?.length) print(stream, rest);
    };
    pipe?.on("data", onData).on("end", flush);
    return (): void => {
      pipe?.off("data", onData).off("end", flush);
      flush();
    };
  });
  return () => {
    for (const stop of stops) stop();
  };
}
