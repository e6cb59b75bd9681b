import { type TString, type TUnsafe, Type } from "typebox";

export const MAX_TIMEOUT_SECONDS = 3600;

/** The setting for a service's address. */
export function baseUrl(description: string): TString {
  return Type.String({ pattern: "^https?://[^\\s/]+", description });
}

/** An object with any keys. `Type.Record` gives `patternProperties`, which some providers reject. */
export function mapOf<Value>(values: object | true): TUnsafe<Record<string, Value>> {
  return Type.Unsafe<Record<string, Value>>({ type: "object", additionalProperties: values });
}
