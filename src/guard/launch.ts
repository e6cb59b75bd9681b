// How an allowed command is started.

import { plainShellLaunch } from "../kit/owners/shell-launch.ts";
import type { CommandEnd, Review, ShellLaunch, ShellRequest } from "../kit/ports/guard.ts";
import { inSlices } from "../kit/process/slices.ts";
import { resolvePath } from "../kit/storage/resolve-path.ts";
import type { Gate } from "./gate.ts";
import { usesSandbox } from "./modes.ts";
import { deliberate } from "./policy/decide.ts";
import { causeOf, undoneByGit } from "./sandbox/failure.ts";
import { offerRetry } from "./sandbox/retry.ts";
import type { Confined, Sandbox } from "./sandbox/sandbox.ts";
import { session } from "./session.ts";

export function shellPathOf({ host }: Gate): string | undefined {
  const { shellPath } = host.pi.getSettings();
  return shellPath?.startsWith("~") ? resolvePath(shellPath, ".") : shellPath;
}

export async function launch(gate: Gate, command: string, request: ShellRequest): Promise<ShellLaunch> {
  const plain = plainShellLaunch(command, request, shellPathOf(gate));
  const inside = await confine(gate, command, [plain.file, ...plain.args], request);
  if (!inside) return plain;
  const { file, args, env, release, connections } = inside.launch;
  const finish = async ({ output, exitCode, canRepeat }: CommandEnd): Promise<Review> => {
    await release();
    if (connections.refusals.size > 0) return { notes: [...connections.refusals] };
    if (!exitCode) return { notes: undoneByGit(output) };
    // A process can outlive the session that started it.
    const situation = (await session.gate()).situation(request);
    const cause = await causeOf({ command, output }, { ...inside, situation });
    if (!cause) return { notes: [] };
    const way = cause.rule
      ? `add ${JSON.stringify(cause.rule)} to guard.allow`
      : "have it run outside, with /perm smart";
    const next = canRepeat ? await offerRetry(gate, command, request, cause) : { note: `The user can ${way}.` };
    const notes = [`The sandbox may be why this failed: ${cause.what}. ${next.note}`];
    if (!next.again) return { notes };
    return { notes, again: next.again === "outside" ? plain : await launch(gate, command, request) };
  };
  return {
    file,
    args,
    env,
    sandboxed: true,
    run: { onNote() {}, finish: (end) => finish(end).catch(() => ({ notes: [] })) },
  };
}

/** Undefined when the command is to run outside. `argv` starts the shell with `command` and the user's own prefix. */
async function confine(
  gate: Gate,
  command: string,
  argv: string[],
  request: ShellRequest,
): Promise<{ sandbox: Sandbox; launch: Confined } | undefined> {
  if (!usesSandbox(gate.host.state.mode)) return undefined;
  const sandbox = await gate.prepareSandbox();
  const situation = gate.situation(request);
  const allowed = gate.decisionOn(command, request);
  const decision = allowed ?? (await inSlices(deliberate([{ kind: "run", command }], situation)));
  if (!decision.sandboxed && (allowed || decision.action === "allow")) return undefined;
  if (!sandbox) {
    if (!allowed && !request.caller.child) return undefined;
    throw new Error("Not run: this command needs the sandbox, which is not available. /sandbox says why.");
  }
  const revealed = allowed?.objections.flatMap(({ reveals }) => reveals ?? []) ?? [];
  const { keepEnv } = gate.host.settings;
  return { sandbox, launch: await sandbox.confine(argv, { situation, request, revealed, keepEnv }) };
}
