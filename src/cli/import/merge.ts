import { isDeepStrictEqual } from "node:util";
import type { AnyFeature } from "../../kit/feature.ts";
import { isRecord } from "../../kit/output/text.ts";
import { explainMismatch, type Layer } from "../../kit/settings/file.ts";
import { featureDefaults, featureProperties } from "../../kit/settings/schema.ts";

export interface Change {
  feature: string;
  key: string;
  value: unknown;
}

export interface Merged {
  changes: Change[];
  /** Why each of the other values does not come over. */
  refusals: string[];
}

/** Adds `imported` to `own`, in place. The user's values stay; lists and tables gain the entries that they lack. */
export function mergeInto(own: Layer, imported: Layer, features: readonly AnyFeature[]): Merged {
  const merged: Merged = { changes: [], refusals: [] };
  for (const feature of features) {
    for (const [key, offered] of Object.entries(imported[feature.id] ?? {})) {
      const name = `${feature.id}.${key}`;
      const schema = featureProperties(feature)[key];
      if (offered === undefined) continue;
      if (!schema) throw new Error(`"${name}" is not a setting`);
      const current = own[feature.id]?.[key];
      const value = combine(current, offered);
      const mismatch = explainMismatch(name, schema, offered);
      if (mismatch) merged.refusals.push(mismatch);
      else if (!isDeepStrictEqual(value, current ?? featureDefaults(feature)[key])) {
        own[feature.id] = { ...own[feature.id], [key]: value };
        merged.changes.push({ feature: feature.id, key, value });
      } else if (typeof offered !== "object" && offered !== value) {
        merged.refusals.push(`"${name}" stays ${JSON.stringify(value)}, not ${JSON.stringify(offered)}.`);
      }
    }
  }
  return merged;
}

function combine(current: unknown, offered: unknown): unknown {
  if (Array.isArray(offered)) {
    const all: unknown[] = [...(Array.isArray(current) ? current : []), ...offered];
    return [...new Map(all.map((item) => [JSON.stringify(item), item])).values()];
  }
  return isRecord(offered) && isRecord(current) ? { ...offered, ...current } : (current ?? offered);
}
