// Runs a command for the bash tool. Pi's own runner never returns while a background child keeps printing.
import { existsSync } from "node:fs";
import type { BashOperations } from "@earendil-works/pi-coding-agent";
import type { ShellLaunch } from "../kit/ports/guard.ts";
import type { Mask } from "../kit/ports/masking.ts";
import type { HandOver, ProcessEntry } from "../kit/ports/processes.ts";
import { keepLeftovers, type Origin, sendToBackground } from "./background.ts";
import { ShellProcess } from "./shell-process.ts";

const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export interface ShellCall extends Origin, Omit<Parameters<BashOperations["exec"]>[2], "env"> {
  mask: Mask;
}

/**
 * Resolves to the exit code, or to undefined if the user sent the command to the background.
 * Its errors `aborted` and `timeout:N` are those that Pi's tool expects.
 */
export async function runShell(launch: ShellLaunch, call: ShellCall): Promise<number | undefined> {
  const tell = (line: string): void => call.onData(Buffer.from(`\n${call.mask.text(line)}\n`));
  const { shell, end } = await runInForeground(launch, call).catch(async (error: unknown) => {
    await launch.run?.finish({ output: "", exitCode: null });
    throw error;
  });
  if ("entry" in end) {
    const fate = `It runs on as the process ${end.entry.name}: proc has its further output, and its exit wakes you.`;
    tell(`[The user sent this command to the background before it finished. ${fate}]`);
    return undefined;
  }

  await shell.drain();
  const failure = call.signal?.aborted ? "aborted" : end.failure;
  if (failure) shell.kill();
  const exitCode = failure ? null : end.exitCode;
  const { notes, again } = await shell.finish({ exitCode, canRepeat: true });
  const left = await keepLeftovers(shell, call);
  if (left) tell(`[${left}]`);
  for (const note of notes) tell(`[sandbox] ${note}`);
  if (failure) throw new Error(failure);
  return again ? runShell(again, call) : end.exitCode;
}

type End = { entry: ProcessEntry } | { exitCode: number; failure?: string };

async function runInForeground(launch: ShellLaunch, call: ShellCall): Promise<{ shell: ShellProcess; end: End }> {
  const { cwd, signal, timeout } = call;
  if (timeout !== undefined && !(timeout > 0)) throw new Error("Invalid timeout: give a number of seconds above 0.");
  if (!existsSync(cwd)) throw new Error(`Cannot run the command: its folder ${cwd} no longer exists.`);
  if (signal?.aborted) throw new Error("aborted");
  const shell = new ShellProcess(launch, cwd, call.mask, (_stream, chunk) => call.onData(chunk));

  const expiry = timeout ? AbortSignal.timeout(Math.min(Math.ceil(timeout * 1000), MAX_TIMEOUT_MS)) : undefined;
  const stop = (): void => shell.kill();
  for (const source of [signal, expiry]) source?.addEventListener("abort", stop);

  const sent = Promise.withResolvers<End>();
  const handOver: HandOver = (adopt) => {
    const entry = sendToBackground(shell, call, adopt);
    sent.resolve({ entry });
    return entry;
  };
  // The key means the command that the user sees, and not a child agent's.
  if (call.owner === undefined) call.processes?.foreground.add(handOver);

  const exited = shell.exited.then((exitCode) => ({
    exitCode,
    failure: expiry?.aborted ? `timeout:${timeout}` : undefined,
  }));
  try {
    return { shell, end: await Promise.race([sent.promise, exited]) };
  } finally {
    call.processes?.foreground.delete(handOver);
    for (const source of [signal, expiry]) source?.removeEventListener("abort", stop);
  }
}
