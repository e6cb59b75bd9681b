// Reasons, known before any question, why a server's silence does not mean a clean file.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "../../kit/output/text.ts";
import { findProgram } from "../../kit/process/processes.ts";
import type { Placement } from "./placement.ts";
import { sectionOf } from "./server-settings.ts";
import { traitsOf } from "./traits.ts";

/** The whole of a server's checks, not one rule among them. */
const SWITCH = /(^|\.)(validate|diagnostics?|lint|typeCheckingMode|shellcheckPath)(\.enabled?)?$/;
const OFF: unknown[] = [false, "off", ""];

export function standingDoubts({ route, root }: Placement): string[] {
  const { helper, blindSpot, guessesWithout } = traitsOf(route);
  const doubts = switchedOff(route.initialization).map((key) => `pi-lsp.json turns ${key} off`);
  if (blindSpot) doubts.push(blindSpot);
  if (guessesWithout && ![guessesWithout, ...route.rootMarkers].some((name) => existsSync(join(root, name))))
    doubts.push(`there is no build file, so ${route.name} guesses the source folders and may be wrong`);
  if (!helper) return doubts;
  const program = String(sectionOf(route.initialization, helper.setting) ?? helper.program);
  if (!findProgram(program, route.env?.PATH))
    doubts.push(`${route.name} needs ${helper.program} to find errors. Install it (${helper.install}), then /lsp stop`);
  return doubts;
}

function switchedOff(value: unknown, key = ""): string[] {
  if (!isRecord(value)) return SWITCH.test(key) && OFF.includes(value) ? [key] : [];
  return Object.entries(value).flatMap(([name, inner]) => switchedOff(inner, key ? `${key}.${name}` : name));
}
