import type { ParsedCommand } from "../../kit/process/shell/types.ts";
import type { Work } from "../../kit/process/slices.ts";
import { destinationsOf, isIdleMkdir } from "./destinations.ts";
import { isWrite } from "./leaving.ts";
import { holds } from "./machine.ts";
import { isOutsideForCommands } from "./paths.ts";
import { dropsWorktrees, removalsOf } from "./removals.ts";
import type { Outline, Situation } from "./types.ts";

const LOOKS = /^(test|\[|ls|stat) /;
const MAX_STEPS = 200;
const MAX_STEP_LENGTH = 1000;
/** Each is a mount. With more, the line leaves the sandbox. */
const MAX_DESTINATIONS = 50;

export function* outlineOf(parsed: ParsedCommand, situation: Situation): Work<Outline> {
  const { steps, unclear } = parsed;
  const { files } = situation;
  const destinations = new Set<string>();
  let looksFirst = false;
  for (const step of steps) {
    // `[ -d x ] || git clone … x` must not find the folder made for it.
    looksFirst ||= LOOKS.test(step.text);
    for (const written of destinationsOf(step)) {
      yield;
      if (destinations.size === MAX_DESTINATIONS || !isOutsideForCommands(written, situation)) continue;
      if (isIdleMkdir(step, written, situation)) continue;
      const folder = files.real(written);
      const isCovered = [...destinations].some((known) => holds(known, folder));
      if (!isCovered && (files.kind(folder) ? files.kind(folder) === "folder" : !looksFirst)) destinations.add(folder);
    }
  }
  const runsPrograms = unclear.length > 0 || steps.some(({ changes }) => changes);
  return {
    onlyReads: !runsPrograms && !steps.some(({ accesses }) => accesses.some(isWrite)),
    runsPrograms,
    steps: steps.slice(0, MAX_STEPS).map(({ text }) => text.slice(0, MAX_STEP_LENGTH)),
    destinations: [...destinations],
    removals: removalsOf(parsed, situation),
    dropsWorktrees: dropsWorktrees(parsed),
  };
}
