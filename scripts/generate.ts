// Writes the files that are derived from the feature list. A test checks that they are current.
import { writeFileSync } from "node:fs";
import { features } from "../src/index.ts";
import { packagePath } from "../src/kit/paths.ts";
import { settingsJsonSchema } from "../src/kit/settings/schema.ts";

writeFileSync(packagePath("rig.schema.json"), `${JSON.stringify(settingsJsonSchema(features), null, 2)}\n`);
