import type { TSchema } from "typebox";
import { Value } from "typebox/value";
import type { AnyFeature } from "../feature.ts";
import { clip, errorMessage, isRecord, oneLine } from "../output/text.ts";
import { parseJsonObject, readUserFile } from "./jsonc.ts";
import { featureProperties, SETTINGS_VERSION } from "./schema.ts";

/** Values by feature id, then by key. */
export type Layer = Record<string, Record<string, unknown>>;

export interface SettingsProblem {
  /** The feature whose settings are incomplete because of it; `*` when the whole file is unusable. */
  feature: string;
  message: string;
}

export interface SettingsFile {
  values: Layer;
  problems: SettingsProblem[];
}

/** Reads one `rig.json`. A bad value is left out and reported; the rest of the file still counts. */
export function readSettingsFile(path: string, features: readonly AnyFeature[]): SettingsFile {
  const file: SettingsFile = { values: {}, problems: [] };
  const report = (feature: string, message: string): void => {
    file.problems.push({ feature, message: oneLine(`${path}: ${message}`) });
  };
  let content: Record<string, unknown>;
  try {
    const text = readUserFile(path);
    if (text === undefined) return file;
    content = parseJsonObject(text);
  } catch (error) {
    report("*", `${errorMessage(error)}. None of its settings apply until you fix it and /reload.`);
    return file;
  }
  const { $schema: _schema, version = SETTINGS_VERSION, ...sections } = content;
  if (version !== SETTINGS_VERSION) {
    report("*", `"version" is ${JSON.stringify(version)}, but this pi-rig reads ${SETTINGS_VERSION}. Update pi-rig.`);
    return file;
  }
  for (const [id, section] of Object.entries(sections)) {
    const feature = features.find((candidate) => candidate.id === id);
    if (!feature) {
      const ids = features.map((known) => known.id);
      const meant = ids.find((known) => sameWord(known, id));
      report(meant ?? id, `"${id}" is not a feature. ${meant ? `Write "${meant}".` : `Use one of ${ids.join(", ")}.`}`);
    } else if (!isRecord(section)) {
      report(id, `"${id}" must be an object, such as { "enabled": false }.`);
    } else {
      file.values[id] = validValues(feature, section, (message) => report(id, message));
    }
  }
  return file;
}

function validValues(
  feature: AnyFeature,
  section: Record<string, unknown>,
  report: (message: string) => void,
): Record<string, unknown> {
  const properties = new Map(Object.entries(featureProperties(feature)));
  const valid = Object.entries(section).filter(([key, value]) => {
    const schema = properties.get(key);
    const name = `${feature.id}.${key}`;
    const complaint = schema
      ? explainMismatch(name, schema, value)
      : `"${name}" is not a setting. Use one of ${[...properties.keys()].join(", ")}.`;
    if (complaint) report(complaint);
    return !complaint;
  });
  return Object.fromEntries(valid);
}

/** Why `value` does not fit `schema`, or undefined when it does. */
export function explainMismatch(name: string, schema: TSchema, value: unknown): string | undefined {
  if (Value.Check(schema, value)) return undefined;
  const [error] = Value.Errors(schema, value);
  if (!error) return `"${name}" is not valid.`;
  const allowed =
    "allowedValues" in error.params ? `must be one of ${error.params.allowedValues.join(", ")}` : undefined;
  const rule = error.keyword === "boolean" ? "is not a known key" : (allowed ?? error.message);
  const found = error.instancePath ? "" : `, but is ${clip(JSON.stringify(value), 60)}`;
  return `"${name}${error.instancePath.replaceAll("/", ".")}" ${rule}${found}.`;
}

function sameWord(known: string, typed: string): boolean {
  return known.toLowerCase() === typed.trim().toLowerCase();
}
