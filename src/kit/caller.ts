import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Caller } from "./ports/guard.ts";

const children = new WeakMap<object, Caller>();

/** Marks the Pi session that `sessionManager` belongs to as a child agent's. */
export function registerChild(sessionManager: object, caller: Caller): void {
  children.set(sessionManager, caller);
}

/** On whose behalf a tool runs: the main agent, or the child whose context this is. */
export function callerOf(ctx: ExtensionContext): Caller {
  return children.get(ctx.sessionManager) ?? { cwd: ctx.cwd };
}
