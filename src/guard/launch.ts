// How an allowed command is started.
import { getShellConfig } from "@earendil-works/pi-coding-agent";
import { resolveUserPath } from "../kit/paths.ts";
import type { GuardRequest, ShellLaunch } from "../kit/ports/guard.ts";
import type { Gate } from "./gate.ts";
import { usesSandbox } from "./modes.ts";
import { decide } from "./policy/decide.ts";
import type { Confined, Sandbox } from "./sandbox/sandbox.ts";

/** How long the caller of `shell` is given to start the command. */
const START_MS = 3000;

type Request = GuardRequest & { env?: NodeJS.ProcessEnv };

export function shellPathOf({ host }: Gate): string | undefined {
  const { shellPath } = host.pi.getSettings();
  return shellPath?.startsWith("~") ? resolveUserPath(shellPath, ".") : shellPath;
}

export async function launch(gate: Gate, command: string, request: Request): Promise<ShellLaunch> {
  const inside = await confine(gate, command, command, request);
  if (!inside) {
    const { shell } = getShellConfig(shellPathOf(gate));
    return { file: shell, args: ["-c", command], env: { ...process.env, ...request.env }, sandboxed: false };
  }
  const { file, args, env, release } = inside.launch;
  setTimeout(release, START_MS).unref();
  return { file, args, env, sandboxed: true };
}

/** Undefined when the command is to run outside. `script` is `command` with the user's own prefix. */
export async function confine(
  gate: Gate,
  command: string,
  script: string,
  request: Request,
): Promise<{ sandbox: Sandbox; launch: Confined } | undefined> {
  if (!usesSandbox(gate.host.state.mode)) return undefined;
  const sandbox = await gate.prepareSandbox();
  const situation = gate.situation(request);
  const allowed = gate.decisionOn(command, request);
  const decision = allowed ?? decide([{ kind: "run", command }], situation);
  if (!decision.sandboxed && (allowed || decision.action === "allow")) return undefined;
  if (!sandbox) {
    if (!allowed && !request.caller.child) return undefined;
    throw new Error("Not run: this command needs the sandbox, which is not available. /sandbox says why.");
  }
  const revealed = allowed?.objections.flatMap(({ reveals }) => reveals ?? []) ?? [];
  const { shell } = getShellConfig(shellPathOf(gate));
  const { keepEnv } = gate.host.settings;
  return { sandbox, launch: await sandbox.confine([shell, "-c", script], { situation, request, revealed, keepEnv }) };
}
