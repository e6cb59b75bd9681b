// Pi's bash tool, behind the guard.
import { type BashToolInput, createBashToolDefinition } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../kit/caller.ts";
import type { Gate } from "./gate.ts";
import { shellPathOf } from "./launch.ts";

type Execute = ReturnType<typeof createBashToolDefinition>["execute"];

export async function runBash(gate: Gate, ...call: Parameters<Execute>): ReturnType<Execute> {
  const [callId, input, signal, , ctx] = call;
  const { command }: BashToolInput = input;
  const request = { tool: "bash", callId, caller: callerOf(ctx), signal };
  // An extension may have rewritten the command, or the mode changed, since the call was judged.
  const verdict = await gate.authorize([{ kind: "run", command }], request);
  if (!verdict.allowed) throw new Error(verdict.reason);
  const options = { shellPath: shellPathOf(gate), commandPrefix: gate.host.pi.getSettings().shellCommandPrefix };
  return createBashToolDefinition(request.caller.cwd, options).execute(...call);
}
