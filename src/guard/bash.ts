// Pi's bash tool, behind the guard and in the sandbox.
import {
  type BashOperations,
  createBashToolDefinition,
  createLocalBashOperations,
} from "@earendil-works/pi-coding-agent";
import { callerOf } from "../kit/caller.ts";
import { isRecord } from "../kit/output/text.ts";
import { commandPrefix, withOwnPrograms } from "../kit/owners/shell-launch.ts";
import type { ShellRequest } from "../kit/ports/guard.ts";
import type { Mask } from "../kit/ports/masking.ts";
import { disk } from "../kit/process/disk.ts";
import { resolvePath } from "../kit/storage/resolve-path.ts";
import { type BashInput, bashEffect, type PiBash } from "./bash-parameters.ts";
import type { Gate } from "./gate.ts";
import { launch, shellPathOf } from "./launch.ts";
import { knownSecrets } from "./masking/known.ts";
import { openedFiles } from "./masking/opened.ts";
import { runShell } from "./run-shell.ts";

/** For a script that called the tool, which must not take a command in the background for one that succeeded. */
const NO_EXIT_CODE = -1;

type Execute = PiBash["execute"];
type Exec = BashOperations["exec"];

export async function runBash(gate: Gate, ...call: Parameters<Execute>): ReturnType<Execute> {
  const [callId, , signal, , ctx] = call;
  const input: BashInput = call[1];
  const { pi, kit } = gate.host;
  const caller = callerOf(ctx);
  const effects = [bashEffect(input)];
  // The mode or the files may have changed while other calls of the same reply were judged or ran.
  const verdict = await gate.authorize(effects, { tool: "bash", callId, caller, signal });
  if (!verdict.allowed) throw new Error(verdict.reason);

  const cwd = input.cwd ? resolvePath(input.cwd, caller.cwd) : caller.cwd;
  if (input.cwd && disk.kind(disk.real(cwd)) !== "folder")
    throw new Error(`Not run: ${cwd} is not a folder. Check the path.`);

  const known = knownSecrets(kit.settings.cwd);
  const mask = known.mask(await openedFiles(gate.host, known, effects, caller.cwd));
  const prefix = commandPrefix(pi, kit.ports);
  let isInBackground = false;
  const exec: Exec = async (script, _sessionFolder, options) => {
    const env = withOwnPrograms(caller, options.env ?? process.env);
    const exitCode = await whileWaited(signal, async (waited) => {
      const request: ShellRequest = { tool: "bash", callId, caller, signal: waited, prefix, env };
      const start = await launch(gate, input.command, request);
      if (process.platform === "win32") return runOnWindows(gate, mask, script, cwd, { ...options, env });
      const origin = { command: input.command, cwd, owner: caller.child?.name, processes: kit.ports.processes };
      return runShell(start.sandboxed ? start : { ...start, env }, { ...options, ...origin, mask });
    });
    isInBackground = exitCode === undefined;
    return { exitCode: exitCode === undefined ? 0 : exitCode };
  };

  const tool = createBashToolDefinition(caller.cwd, { commandPrefix: prefix, operations: { exec } });
  const result = await tool.execute(...call);
  if (isInBackground && isRecord(result.structuredContent)) result.structuredContent.exit_code = NO_EXIT_CODE;
  return result;
}

/** Passes on an abort only while the call lasts, so that it closes no question about what runs on afterwards. */
async function whileWaited<Value>(
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const waited = new AbortController();
  const abort = (): void => waited.abort(signal?.reason);
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  return work(waited.signal).finally(() => signal?.removeEventListener("abort", abort));
}

/** Windows has no process groups, and its shells take a command in other ways. */
async function runOnWindows(
  gate: Gate,
  mask: Mask,
  ...[script, cwd, options]: Parameters<Exec>
): Promise<number | null> {
  const masked = mask.stream();
  const onData = (chunk: Buffer): void => options.onData(masked.write(chunk));
  const { exitCode } = await createLocalBashOperations({ shellPath: shellPathOf(gate) })
    .exec(script, cwd, { ...options, onData })
    .finally(() => options.onData(masked.end()));
  return exitCode;
}
