import { findProgram } from "../kit/process/processes.ts";
import { bashOwner } from "./bash-owner.ts";
import { usesSandbox } from "./modes.ts";
import type { GuardSession } from "./proposal.ts";

/** The sandbox belongs to the process, and so does what is known of it. */
let machine: { problem: string | undefined } | undefined;

/** Why commands would run without the sandbox, as far as is known without starting it. */
export function whyNoSandbox({ pi, settings, state }: GuardSession): string | undefined {
  if (!settings.sandbox) return "guard.sandbox is false";
  if (!usesSandbox(state.mode)) return `${state.mode.name} mode`;
  if (bashOwner(pi)) return "another package provides bash";
  machine ??= { problem: evidentProblem() };
  return machine.problem;
}

export function noteSandboxTrial(hasPassed: boolean): void {
  machine = { problem: hasPassed ? undefined : (evidentProblem() ?? "it cannot start; /sandbox says why") };
}

function evidentProblem(): string | undefined {
  if (process.platform === "darwin") return undefined;
  if (process.platform !== "linux") return "it needs Linux or macOS";
  const missing = ["bwrap", "nsenter"].find((name) => !findProgram(name));
  return missing && `${missing} is not installed`;
}
