// What a server is told: the user's `initialization` on top of what it needs in order to check.
import { isRecord } from "../../kit/output/text.ts";
import type { Placement } from "./placement.ts";
import { traitsOf } from "./traits.ts";

export function settingsOf({ route, python }: Placement): { settings: unknown; initializationOptions: unknown } {
  const { settings: needed, options } = traitsOf(route);
  const own = isRecord(route.initialization) ? route.initialization : {};
  const initializationOptions = options ? overlay(options.defaults, own) : route.initialization;
  // An empty answer for this section would undo the options.
  const repeated = options && { [options.section]: initializationOptions };
  return { settings: overlay({ python: { pythonPath: python }, ...needed, ...repeated }, own), initializationOptions };
}

export function sectionOf(settings: unknown, name = ""): unknown {
  const keys = name.split(".").filter(Boolean);
  return keys.reduce((value, key) => (isRecord(value) ? value[key] : undefined), settings);
}

/** Key by key, so that one setting of the user's does not drop the defaults beside it. */
function overlay(below: unknown, above: unknown): unknown {
  if (!isRecord(below) || !isRecord(above)) return above;
  const merged = Object.entries(above).map(([key, value]) => [key, overlay(below[key], value)]);
  return { ...below, ...Object.fromEntries(merged) };
}
