import { readFileSync } from "node:fs";
import { Type } from "typebox";
import { expect, test } from "vitest";
import { features } from "../src/index.ts";
import { packagePath } from "../src/kit/paths.ts";
import { explainMismatch } from "../src/kit/settings/file.ts";
import { featureDefaults, featureProperties, settingsJsonSchema } from "../src/kit/settings/schema.ts";

test("rig.schema.json is what `npm run generate` writes", () => {
  const committed = JSON.parse(readFileSync(packagePath("rig.schema.json"), "utf8"));
  expect(committed).toEqual(JSON.parse(JSON.stringify(settingsJsonSchema(features))));
});

test("every feature has its own id, and defaults that fit its schema", () => {
  expect(new Set(features.map(({ id }) => id)).size).toBe(features.length);
  for (const feature of features) {
    expect(
      explainMismatch(feature.id, Type.Object(featureProperties(feature)), featureDefaults(feature)),
    ).toBeUndefined();
  }
});
