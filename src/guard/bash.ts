// Pi's bash tool, behind the guard and in the sandbox.
import {
  type BashOperations,
  createBashToolDefinition,
  createLocalBashOperations,
} from "@earendil-works/pi-coding-agent";
import { callerOf } from "../kit/caller.ts";
import { withOwnPrograms } from "../kit/owners/shell-launch.ts";
import type { ShellLaunch, ShellRequest } from "../kit/ports/guard.ts";
import type { Gate } from "./gate.ts";
import { launch, shellPathOf } from "./launch.ts";
import { runShell } from "./run-shell.ts";

const TAIL_LENGTH = 8000;

type Options = Parameters<BashOperations["exec"]>[2];
type Execute = ReturnType<typeof createBashToolDefinition>["execute"];

export async function runBash(gate: Gate, ...call: Parameters<Execute>): ReturnType<Execute> {
  const [callId, { command }, signal, , ctx] = call;
  const request = { tool: "bash", callId, caller: callerOf(ctx), signal };
  // The mode or the files may have changed while other calls of the same reply were judged or ran.
  const verdict = await gate.authorize([{ kind: "run", command }], request);
  if (!verdict.allowed) throw new Error(verdict.reason);
  const prefix = gate.host.pi.getSettings().shellCommandPrefix;
  const operations = guardedOperations(gate, command, { ...request, prefix });
  return createBashToolDefinition(request.caller.cwd, { commandPrefix: prefix, operations }).execute(...call);
}

function guardedOperations(gate: Gate, command: string, request: ShellRequest): BashOperations {
  const exec: BashOperations["exec"] = async (script, cwd, options) => {
    // Windows has no process groups, and its shells take a command in other ways.
    const env = withOwnPrograms(request.caller, options.env ?? process.env);
    const first = await launch(gate, command, { ...request, env });
    if (process.platform === "win32") {
      return createLocalBashOperations({ shellPath: shellPathOf(gate) }).exec(script, cwd, { ...options, env });
    }
    return runLaunch(first.sandboxed ? first : { ...first, env }, cwd, options);
  };
  return { exec };
}

async function runLaunch(start: ShellLaunch, cwd: string, options: Options): ReturnType<BashOperations["exec"]> {
  let output = "";
  const onData = (data: Buffer): void => {
    output = (output + data.subarray(-TAIL_LENGTH)).slice(-TAIL_LENGTH);
    options.onData(data);
  };
  const review = async (exitCode: number | null): Promise<ShellLaunch | undefined> => {
    const { notes = [], again } = (await start.run?.finish({ output, exitCode, canRepeat: true })) ?? {};
    for (const note of notes) options.onData(Buffer.from(`\n[sandbox] ${note}\n`));
    return again;
  };
  const result = await runShell(start, cwd, { ...options, env: start.env, onData }).catch(async (error) => {
    await review(null);
    throw error;
  });
  const again = await review(result.exitCode);
  return again ? runLaunch(again, cwd, options) : result;
}
