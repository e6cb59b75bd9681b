import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import type { Kit } from "../../kit/kit.ts";
import type { Authorize } from "./client.ts";

/** Puts each connection of one tool call to the guard. Undefined while the guard is off. */
export function authorizerFor(
  kit: Kit,
  ctx: ExtensionContext,
  call: { tool: string; callId: string; signal?: AbortSignal },
): Authorize | undefined {
  const { guard } = kit.ports;
  const request = { ...call, caller: callerOf(ctx) };
  return guard && ((effect) => guard.authorize([effect], request));
}
