import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../kit/kit.ts";
import type { Lifetime } from "../kit/lifetime.ts";

/** What the screen's features tell the footer. */
export interface Shared {
  /** The quota in ever shorter forms. */
  quota?(theme: Theme): string[];
  /** The segments that the editor's border shows, which the footer then leaves out. */
  framed?(): readonly string[];
}

const sessions = new WeakMap<Lifetime, Shared>();

export function sharedIn({ lifetime }: Kit): Shared {
  const shared = sessions.get(lifetime) ?? {};
  sessions.set(lifetime, shared);
  return shared;
}
