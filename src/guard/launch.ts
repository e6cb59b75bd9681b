// How an allowed command is started.
import { plainShellLaunch } from "../kit/owners/shell-launch.ts";
import type { ShellLaunch, ShellRequest } from "../kit/ports/guard.ts";
import { inSlices } from "../kit/process/slices.ts";
import { resolvePath } from "../kit/storage/resolve-path.ts";
import type { Gate } from "./gate.ts";
import { usesSandbox } from "./modes.ts";
import { deliberate } from "./policy/decide.ts";
import type { Outline } from "./policy/types.ts";

const UNKNOWN: Outline = {
  onlyReads: false,
  runsPrograms: true,
  steps: [],
  destinations: [],
  removals: [],
  dropsWorktrees: false,
};

export function shellPathOf({ host }: Gate): string | undefined {
  const { shellPath } = host.pi.getSettings();
  return shellPath?.startsWith("~") ? resolvePath(shellPath, ".") : shellPath;
}

export async function launch(gate: Gate, command: string, request: ShellRequest): Promise<ShellLaunch> {
  const plain = plainShellLaunch(command, request, shellPathOf(gate));
  if (!usesSandbox(gate.host.state.mode, request.caller)) return plain;
  const sandbox = await gate.prepareSandbox();
  const allowed = gate.decisionOn(command, request);
  const decision = allowed ?? (await inSlices(deliberate([{ kind: "run", command }], gate.situation(request))));
  if (!decision.sandboxed && (allowed || decision.action === "allow")) return plain;
  if (!sandbox) {
    if (!allowed && !request.caller.child) return plain;
    throw new Error("Not run: this command needs the sandbox, which is not available. /sandbox says why.");
  }
  const agreed = allowed?.objections ?? [];
  const revealed = agreed.flatMap(({ reveals }) => reveals ?? []);
  const once = agreed.flatMap(({ code, rule }) => (rule && (code === "outside" || code === "loan") ? [rule] : []));
  const outline = decision.outlines?.get(command) ?? UNKNOWN;
  const { confine } = await import("./sandbox/run.ts");
  return confine(sandbox, { command, plain, request, outline, revealed, once });
}
