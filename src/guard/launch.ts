// How an allowed command is started.
import { getShellConfig } from "@earendil-works/pi-coding-agent";
import { resolveUserPath } from "../kit/paths.ts";
import type { GuardRequest, ShellLaunch } from "../kit/ports/guard.ts";
import type { Gate } from "./gate.ts";

export function shellPathOf({ host }: Gate): string | undefined {
  const { shellPath } = host.pi.getSettings();
  return shellPath?.startsWith("~") ? resolveUserPath(shellPath, ".") : shellPath;
}

export async function launch(
  gate: Gate,
  command: string,
  request: GuardRequest & { env?: NodeJS.ProcessEnv },
): Promise<ShellLaunch> {
  const { shell } = getShellConfig(shellPathOf(gate));
  return { file: shell, args: ["-c", command], env: { ...process.env, ...request.env }, sandboxed: false };
}
