import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../kit/owners/kit.ts";
import type { Lifetime } from "../kit/owners/lifetime.ts";

/** What the screen's features tell the footer. */
export interface Shared {
  /** The quota in ever shorter forms. */
  quota?(theme: Theme): string[];
  /** The segments that the editor's border shows, which the footer then leaves out. */
  framed?(): readonly string[];
  /** Counts half seconds while an animation plays. */
  beat?: number;
}

const sessions = new WeakMap<Lifetime, Shared>();

export function sharedIn({ lifetime }: Kit): Shared {
  const shared = sessions.get(lifetime) ?? {};
  sessions.set(lifetime, shared);
  return shared;
}

/** While an animation redraws the screen, `compute` runs once a beat. What it would miss shows at the next. */
export function oncePerBeat<Value>(shared: Shared, compute: (width: number) => Value): (width: number) => Value {
  let last: { beat: number | undefined; width: number; value: Value } | undefined;
  return (width) => {
    const { beat } = shared;
    if (beat === undefined || last?.beat !== beat || last.width !== width)
      last = { beat, width, value: compute(width) };
    return last.value;
  };
}
