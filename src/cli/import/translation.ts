import { isRecord } from "../../kit/output/text.ts";
import type { Layer } from "../../kit/settings/file.ts";

export type Content = Record<string, unknown>;

/** What one of the other packs' files means in `rig.json`. */
export interface Translation {
  settings: Layer;
  /** What has no counterpart, each by its name in that file. */
  leftOut: string[];
}

/** For a file whose keys only change their names: `{ "old.key": "feature.key" }`. */
export function renameKeys(names: Record<string, string>): (content: Content) => Translation {
  const newNames = new Map(Object.entries(names));
  return (content) => {
    const { settings, leftOut }: Translation = { settings: {}, leftOut: [] };
    const visit = (prefix: string, section: Content): void => {
      for (const [key, value] of Object.entries(section)) {
        const name = prefix + key;
        const [feature, setting] = newNames.get(name)?.split(".") ?? [];
        if (feature && setting) settings[feature] = { ...settings[feature], [setting]: value };
        else if (isRecord(value) && Object.keys(names).some((old) => old.startsWith(`${name}.`)))
          visit(`${name}.`, value);
        else if (key !== "$schema" && key !== "version") leftOut.push(name);
      }
    };
    visit("", content);
    return { settings, leftOut };
  };
}

/** The texts of a list that may be absent, trimmed. */
export function textsOf(name: string, list: unknown): string[] {
  if (list === undefined) return [];
  if (!Array.isArray(list) || !list.every((item) => typeof item === "string"))
    throw new Error(`"${name}" must be a list of texts`);
  return list.map((item) => item.trim()).filter(Boolean);
}

export function sectionOf(name: string, section: unknown): Content {
  if (section !== undefined && !isRecord(section)) throw new Error(`"${name}" must be an object`);
  return section ?? {};
}
