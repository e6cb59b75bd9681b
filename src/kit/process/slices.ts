// Long work on Pi's own thread, in pieces short enough to keep its screen alive.
import { setImmediate as nextTick } from "node:timers/promises";

const SLICE_MS = 15;

/** A computation that yields wherever it may be paused. */
export type Work<Result> = Generator<undefined, Result, undefined>;

export function atOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export async function inSlices<Result>(work: Work<Result>, signal?: AbortSignal): Promise<Result> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (;;) {
    const step = work.next();
    // After the last step too, or the caller's next work would add to this slice.
    if (performance.now() >= sliceEnd) {
      await nextTick();
      signal?.throwIfAborted();
      sliceEnd = performance.now() + SLICE_MS;
    }
    if (step.done) return step.value;
  }
}
