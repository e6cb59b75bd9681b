// A read-only role changes nothing, with or without the guard.
import type { Refusal } from "../kit/caller.ts";
import { type Effect, isReadingMethod } from "../kit/effects.ts";

/** With the guard on, it tells a command that only reads from another, and may know more of a foreign tool. */
export function readOnlyRefusal(effects: readonly Effect[], hasGuard: boolean): Refusal | undefined {
  const [doing] = effects.flatMap((effect) => changeMadeBy(effect, hasGuard) ?? []);
  if (doing === undefined) return undefined;
  return { code: "role", reason: `Refused: ${doing}, but this agent's role is read-only.` };
}

function changeMadeBy(effect: Effect, hasGuard: boolean): string | undefined {
  if (effect.kind === "write") return `writes ${effect.path}`;
  if (effect.kind === "network" && !isReadingMethod(effect.method)) return `sends a ${effect.method} request`;
  if (hasGuard) return undefined;
  if (effect.kind === "run") return "runs a command that could change something";
  if (effect.kind === "unknown" && !effect.readOnly) return `${effect.what} could change something`;
  return undefined;
}
