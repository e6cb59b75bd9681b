// Refuses a call that takes a marker for the value it stands for.
import type { Refusal } from "../../kit/caller.ts";
import { type Effect, fileOf } from "../../kit/effects.ts";
import type { Call } from "../../kit/owners/calls.ts";
import { disk } from "../../kit/process/disk.ts";
import { knownSecrets } from "./known.ts";
import { MARKER } from "./replacer.ts";

const MAX_FILE_BYTES = 16 * 1024 * 1024;

const ADVICE = {
  write:
    "Writing it would lose the value, and no file holds the marker for an edit to match. Edit only the text before or after it. To move or remove the value, use a command that finds it by what surrounds it.",
  run: "The command would get the marker and not the value. Have it take the value from its variable or file.",
};

export function refuseMarkers({ effects, caller }: Call, project: string): Refusal | undefined {
  for (const effect of effects) {
    if (effect.kind !== "write" && effect.kind !== "run") continue;
    const markers = new Set((effect.kind === "run" ? effect.command : effect.diff)?.match(MARKER));
    if (markers.size === 0) continue;
    const known = knownSecrets(project);
    const present = presentText(effect, caller.cwd);
    const marker = [...markers].find((text) => known.hasMarker(text) && !present?.includes(text));
    if (!marker) continue;
    const reason = `Refused: ${marker} stands for a secret that you are not shown. ${ADVICE[effect.kind]}`;
    return { code: "masked", reason };
  }
  return undefined;
}

/** A page about masking may hold a marker as its own text. */
function presentText(effect: Effect, cwd: string): Buffer | undefined {
  return effect.kind === "write" ? disk.bytes(fileOf(effect, cwd), 0, MAX_FILE_BYTES) : undefined;
}
