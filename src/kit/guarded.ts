// What a tool does through the guard once it is running. With the guard switched off, it simply happens.
import { getShellConfig } from "@earendil-works/pi-coding-agent";
import type { Effect } from "./effects.ts";
import type { GuardRequest, ShellLaunch, ShellRequest } from "./ports/guard.ts";
import type { Ports } from "./ports/index.ts";

/** Throws the guard's reason unless it allows these effects. */
export async function requireAllowed({ guard }: Ports, effects: Effect[], request: GuardRequest): Promise<void> {
  const verdict = await guard?.authorize(effects, request);
  if (verdict && !verdict.allowed) throw new Error(verdict.reason);
}

/** How to start a command that was allowed: in the sandbox, where the mode calls for one. */
export async function shellLaunch({ guard }: Ports, command: string, request: ShellRequest): Promise<ShellLaunch> {
  return guard ? guard.shell(command, request) : plainShellLaunch(command, request);
}

export function plainShellLaunch(command: string, { prefix, env }: ShellRequest, shellPath?: string): ShellLaunch {
  const args = ["-c", prefix ? `${prefix}\n${command}` : command];
  return { file: getShellConfig(shellPath).shell, args, env: { ...process.env, ...env }, sandboxed: false };
}
