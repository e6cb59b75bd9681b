// How the twin's step differs from the plain shell's.
import { stripVTControlCharacters } from "node:util";
import type { Step } from "./scenario.ts";
import type { State } from "./state.ts";
import type { Outcome } from "./twin.ts";

export interface Observation extends Outcome {
  state: State;
}

/** What the rig adds to a result may quote the command, and is not its output. */
const SANDBOX_LINES = /^\[sandbox\].*$/gm;

export function keyOutput({ shows }: Step, { output }: Outcome): string | undefined {
  return shows?.exec(stripVTControlCharacters(output).replace(SANDBOX_LINES, ""))?.[0];
}

function contrast(name: string, inShell: string | undefined, inTwin: string | undefined): string[] {
  if (inShell === inTwin) return [];
  const own = (text: string | undefined, other: string | undefined): string => {
    if (text === undefined) return "(none)";
    const shared = new Set(other?.split("\n"));
    return JSON.stringify(text.split("\n").filter((line) => !shared.has(line)));
  };
  return [`${name}: shell ${own(inShell, inTwin)}, twin ${own(inTwin, inShell)}`];
}

export function differences(step: Step, shell: Observation, twin: Observation): string[] {
  const names = [...new Set([...shell.state.keys(), ...twin.state.keys()])].sort();
  return [
    ...contrast("exit code", shell.code?.toString(), twin.code?.toString()),
    ...contrast("key output", keyOutput(step, shell), keyOutput(step, twin)),
    ...names.flatMap((name) => contrast(name, shell.state.get(name), twin.state.get(name))),
  ];
}
