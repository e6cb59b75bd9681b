import { type TProperties, type TSchema, Type } from "typebox";
import type { AnyFeature } from "../feature.ts";

export const SETTINGS_VERSION = 1;

export function featureProperties(feature: AnyFeature): TProperties {
  return { enabled: Type.Boolean({ description: "Whether the feature loads." }), ...feature.schema() };
}

export function featureDefaults(feature: AnyFeature): Record<string, unknown> {
  return { enabled: !feature.optIn, ...feature.defaults };
}

/** The JSON Schema of `rig.json`, for editors. */
export function settingsJsonSchema(features: readonly AnyFeature[]): object {
  const describe = (feature: AnyFeature): object => {
    const defaults = featureDefaults(feature);
    const withDefault = ([key, schema]: [string, TSchema]): [string, object] => [
      key,
      { ...schema, default: defaults[key] },
    ];
    return {
      type: "object",
      description: feature.summary,
      additionalProperties: false,
      properties: Object.fromEntries(Object.entries(featureProperties(feature)).map(withDefault)),
    };
  };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "pi-rig settings",
    type: "object",
    allowComments: true,
    allowTrailingCommas: true,
    additionalProperties: false,
    properties: {
      $schema: { type: "string" },
      version: { const: SETTINGS_VERSION, description: "The format of this file." },
      ...Object.fromEntries(features.map((feature) => [feature.id, describe(feature)])),
    },
  };
}
