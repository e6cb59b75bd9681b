import { randomUUID } from "node:crypto";
import { requireAllowed, shellLaunch } from "./guarded.ts";
import type { GuardRequest } from "./ports/guard.ts";
import type { Ports } from "./ports/index.ts";
import { type RunOptions, type RunResult, run } from "./processes.ts";

/** Runs a shell command to its end in the caller's folder, if the guard allows it. `env` adds to Pi's. */
export async function runGuarded(
  ports: Ports,
  command: string,
  { tool, caller, signal }: GuardRequest,
  { env, ...bounds }: Pick<RunOptions, "timeoutMs" | "maxBytes" | "env">,
): Promise<RunResult> {
  const request = { tool, caller, signal, env, callId: randomUUID() };
  await requireAllowed(ports, [{ kind: "run", command }], request);
  const launch = await shellLaunch(ports, command, request);
  return run(launch.file, launch.args, { ...bounds, cwd: caller.cwd, env: launch.env, signal }).catch(
    (error: unknown) => {
      // The error names the shell or the sandbox, which tells the reader nothing.
      throw error instanceof Error ? new Error(error.message.replace(launch.file, "The command")) : error;
    },
  );
}
