// Long work on Pi's own thread, in pieces short enough to keep its screen alive.
import { setImmediate as nextTick } from "node:timers/promises";

const SLICE_MS = 15;
/** Shared until the event loop turns, or many short pieces of work in a row would never pause. */
let sliceEnd: number | undefined;

/** A computation that yields wherever it may be paused. */
export type Work<Result> = Generator<undefined, Result, undefined>;

export function atOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export async function inSlices<Result>(work: Work<Result>, signal?: AbortSignal): Promise<Result> {
  for (;;) {
    const end = sliceEnd ?? startSlice();
    const step = work.next();
    // After the last step too, or the caller's next work would add to this slice.
    if (performance.now() >= end) {
      await nextTick();
      signal?.throwIfAborted();
    }
    if (step.done) return step.value;
  }
}

/** Like `Array.some`, with a pause before each item. */
export function* someOf<Item>(items: Iterable<Item>, matches: (item: Item) => boolean): Work<boolean> {
  for (const item of items) {
    yield;
    if (matches(item)) return true;
  }
  return false;
}

export function eachInSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  function* work(): Work<void> {
    for (const item of items) {
      visit(item);
      yield;
    }
  }
  return inSlices(work());
}

function startSlice(): number {
  sliceEnd = performance.now() + SLICE_MS;
  setImmediate(() => {
    sliceEnd = undefined;
  });
  return sliceEnd;
}
