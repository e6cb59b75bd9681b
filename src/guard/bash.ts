// Pi's bash tool, behind the guard and in the sandbox.
import {
  type BashOperations,
  createBashToolDefinition,
  createLocalBashOperations,
  getShellConfig,
} from "@earendil-works/pi-coding-agent";
import type { CallRequest } from "../kit/caller.ts";
import { callerOf } from "../kit/caller.ts";
import { scriptArguments, withOwnPrograms } from "../kit/owners/shell-launch.ts";
import type { Gate } from "./gate.ts";
import { confine, shellPathOf } from "./launch.ts";
import { runShell } from "./run-shell.ts";
import { causeOf, undoneByGit } from "./sandbox/failure.ts";
import { offerRetry } from "./sandbox/retry.ts";

const TAIL_LENGTH = 8000;

type Execute = ReturnType<typeof createBashToolDefinition>["execute"];

export async function runBash(gate: Gate, ...call: Parameters<Execute>): ReturnType<Execute> {
  const [callId, { command }, signal, , ctx] = call;
  const request = { tool: "bash", callId, caller: callerOf(ctx), signal };
  // The mode or the files may have changed while other calls of the same reply were judged or ran.
  const verdict = await gate.authorize([{ kind: "run", command }], request);
  if (!verdict.allowed) throw new Error(verdict.reason);
  const commandPrefix = gate.host.pi.getSettings().shellCommandPrefix;
  const operations = guardedOperations(gate, command, request);
  return createBashToolDefinition(request.caller.cwd, { commandPrefix, operations }).execute(...call);
}

function guardedOperations(gate: Gate, command: string, request: CallRequest): BashOperations {
  const shellPath = shellPathOf(gate);
  const { shell } = getShellConfig(shellPath);
  const outside: BashOperations["exec"] = (script, cwd, options) =>
    // Windows has no process groups, and its shells take a command in other ways.
    process.platform === "win32"
      ? createLocalBashOperations({ shellPath }).exec(script, cwd, options)
      : runShell({ file: shell, args: scriptArguments(script) }, cwd, options);
  const exec: BashOperations["exec"] = async (script, cwd, options) => {
    const inside = await confine(gate, command, [shell, ...scriptArguments(script)], { ...request, env: options.env });
    if (!inside) return outside(script, cwd, options);
    const { env, release, connections } = inside.launch;
    let output = "";
    const onData = (data: Buffer): void => {
      output = (output + data.subarray(-TAIL_LENGTH)).slice(-TAIL_LENGTH);
      options.onData(data);
    };
    const note = (text: string): void => options.onData(Buffer.from(`\n[sandbox] ${text}\n`));
    const result = await runShell(inside.launch, cwd, { ...options, env, onData }).finally(release);
    for (const refusal of connections.refusals) note(refusal);
    if (result.exitCode === 0) for (const undone of undoneByGit(output)) note(undone);
    if (connections.refusals.size > 0 || result.exitCode === 0) return result;

    const cause = await causeOf({ command, output }, { ...inside, situation: gate.situation(request) });
    if (!cause) return result;
    const next = await offerRetry(gate, command, request, cause);
    note(`The sandbox may be why this failed: ${cause.what}. ${next.note}`);
    if (!next.again) return result;
    return (next.again === "outside" ? outside : exec)(script, cwd, options);
  };
  return {
    exec: (script, cwd, options) =>
      exec(script, cwd, { ...options, env: withOwnPrograms(request.caller, options.env ?? process.env) }),
  };
}
