import type { Refusal } from "../../kit/caller.ts";
import { commandsIn, type Effect } from "../../kit/effects.ts";
import type { Call } from "../../kit/owners/calls.ts";

const MARKER = /\[(?:cooled m|summary b)\d+[:\]]/;

/** Refuses a call that copies a stub into a file, where the model believes that it has the real text. */
export async function markerRefusal({ input, effects }: Call): Promise<Refusal | undefined> {
  const marker = MARKER.exec(JSON.stringify(input))?.[0];
  if (!marker) return undefined;
  if (!effects.some(writesFile) && !(await writeText(commandsIn(effects)))) return undefined;
  const reason = `Refused: "${marker}" is the marker of a stub that stands for text removed from your context, and would corrupt the file. Nothing was written. Read the file again, or get the original with context_search, then send the real text.`;
  return { code: "stub", reason };
}

function writesFile(effect: Effect): boolean {
  if (effect.kind !== "unknown") return effect.kind === "write";
  return !effect.readOnly && (effect.values ?? []).some(({ role }) => role === "path");
}

/** A command may search for a marker or take one out, but not send its text to a file. */
async function writeText(commands: string[]): Promise<boolean> {
  const { parseCommandText } = await import("../../kit/process/shell/text.ts");
  const steps = commands.flatMap((command) => parseCommandText(command)?.steps ?? []);
  return steps.some(({ accesses, isFed }) =>
    accesses.some(({ use }) => use === "redirect" || (use === "write" && isFed)),
  );
}
