import { randomUUID } from "node:crypto";
import type { CallRequest } from "../caller.ts";
import { type RunOptions, type RunResult, run } from "../process/processes.ts";
import type { Kit } from "./kit.ts";
import { shellLaunch } from "./shell-launch.ts";

/** Runs a shell command to its end in the caller's folder, if it is allowed. `env` adds to Pi's. */
export async function runGuarded(
  { calls, ports }: Kit,
  command: string,
  { tool, caller, signal }: CallRequest,
  { env, ...bounds }: Pick<RunOptions, "timeoutMs" | "maxBytes" | "env">,
): Promise<RunResult> {
  const request = { tool, caller, signal, callId: randomUUID() };
  const allowed = await calls.requireCommand(command, request);
  const launch = await shellLaunch(ports, allowed, { ...request, env });
  // An error that named the shell or the sandbox would tell the reader nothing.
  const options = { ...bounds, label: "The command", cwd: caller.cwd, env: launch.env, signal };
  return run(launch.file, launch.args, options).finally(() => launch.run?.finish({ output: "", exitCode: null }));
}
