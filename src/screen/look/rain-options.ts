import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { errorMessage, oneLine } from "../../kit/output/text.ts";
import { explainMismatch } from "../../kit/settings/file.ts";
import { parseJsonObject, readUserFile } from "../../kit/settings/jsonc.ts";
import { type Appearance, type LookSettings, lookSchema } from "./settings.ts";

export interface RainOptions {
  fps: number;
  density: number;
  appearance: Appearance;
}

export const RAIN_SETTINGS = { fps: "rainFps", density: "rainDensity", appearance: "rainAppearance" } as const;

const DEFAULTS: RainOptions = { fps: 12, density: 0.65, appearance: "auto" };
/** In the agent folder; the later one wins. They are never written. */
const OLD_FILES = ["sakura-cyberdeck-matrix.json", "rose-cyberdeck-matrix.json"];

/** Each option from `rig.json`, or else from an old file, or else its default. */
export function rainOptions(settings: LookSettings): RainOptions & { problems: string[] } {
  const options = { ...DEFAULTS, problems: [] as string[] };
  const schema = lookSchema();
  const names = Object.entries(RAIN_SETTINGS);
  for (const path of OLD_FILES.map((file) => join(getAgentDir(), file))) {
    try {
      const old = parseJsonObject(readUserFile(path) ?? "");
      for (const [name, key] of names.filter(([option]) => option in old)) {
        const value = asTyped(old[name]);
        const complaint = explainMismatch(name, schema[key], value);
        if (complaint) options.problems.push(oneLine(`${path}: ${complaint}`));
        else Object.assign(options, { [name]: value });
      }
    } catch (error) {
      options.problems.push(`${path}: ${errorMessage(error)}.`);
    }
  }
  for (const [name, key] of names) if (settings[key] !== undefined) Object.assign(options, { [name]: settings[key] });
  return options;
}

/** `"12"` as 12 and `" Dark"` as `"dark"`. */
export function asTyped(value: unknown): unknown {
  if (typeof value !== "string") return value;
  return value.trim() && Number.isFinite(Number(value)) ? Number(value) : value.trim().toLowerCase();
}
