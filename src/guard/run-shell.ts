// Runs a command for the bash tool. Pi's own runner never returns while a background child keeps printing.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { BashOperations } from "@earendil-works/pi-coding-agent";
import { killGroup, spawnLasting } from "../kit/process/processes.ts";

const IDLE_MS = 100;
const LINGER_MS = 1000;
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const MAX_DROPPED_BYTES = 64 * 1024 * 1024;

type Options = Parameters<BashOperations["exec"]>[2];

/** Its errors `aborted` and `timeout:N` are those that Pi's tool expects. */
export async function runShell(
  { file, args }: { file: string; args: string[] },
  cwd: string,
  { onData, signal, timeout, env }: Options,
): ReturnType<BashOperations["exec"]> {
  if (timeout !== undefined && !(timeout > 0)) throw new Error("Invalid timeout: give a number of seconds above 0.");
  if (!existsSync(cwd)) throw new Error(`Cannot run the command: its folder ${cwd} no longer exists.`);
  if (signal?.aborted) throw new Error("aborted");
  const child = spawnLasting(file, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  const streams = [child.stdout, child.stderr] as Socket[];
  for (const stream of streams) stream.on("data", onData);

  const expiry = timeout ? AbortSignal.timeout(Math.min(Math.ceil(timeout * 1000), MAX_TIMEOUT_MS)) : undefined;
  const stop = (): void => killGroup(child);
  for (const source of [signal, expiry]) source?.addEventListener("abort", stop);
  await once(child, "exit").finally(() => {
    for (const source of [signal, expiry]) source?.removeEventListener("abort", stop);
  });
  const isLate = expiry?.aborted;

  const hasEnded = await outputEnds(child, streams);
  for (const stream of streams) drop(stream.off("data", onData));
  if (signal?.aborted) {
    stop();
    throw new Error("aborted");
  }
  if (isLate) throw new Error(`timeout:${timeout}`);
  const note = "\n[A background process runs on until Pi ends. Its further output is dropped; proc would keep it.]\n";
  if (!hasEnded) onData(Buffer.from(note));
  return { exitCode: child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"] };
}

/** Waits a little for output that is still on its way, as from `> >(tee log)`. */
async function outputEnds(child: ChildProcess, streams: Socket[]): Promise<boolean> {
  const hasEnded = (): boolean => streams.every((stream) => stream.closed);
  const received = (): number => streams.reduce((sum, stream) => sum + stream.bytesRead, 0);
  const closed = new Promise((resolve) => child.once("close", resolve));
  for (let waited = 0, seen = -1; !hasEnded() && seen !== received() && waited < LINGER_MS; waited += IDLE_MS) {
    seen = received();
    await Promise.race([closed, sleep(IDLE_MS)]);
    // After a stall, the timer comes before the data that waits in the pipe.
    await setImmediate();
  }
  return hasEnded();
}

/** A server would die of a closed pipe at its next log line. Only a flood is cut off. */
function drop(stream: Socket): void {
  const limit = stream.bytesRead + MAX_DROPPED_BYTES;
  if (!stream.closed) stream.on("data", () => stream.bytesRead > limit && stream.destroy()).unref();
}
