import { pathToFileURL } from "node:url";
import { errorMessage } from "../output/text.ts";
import { withFileLock, writeAtomically } from "../storage/files.ts";
import { packagePath } from "../storage/paths.ts";
import { parseJsonObject, readUserFile, withJsonValue } from "./jsonc.ts";
import { SETTINGS_VERSION } from "./schema.ts";

export async function saveSetting(path: string, keyPath: (string | number)[], value: unknown): Promise<void> {
  try {
    await withFileLock(path, async () => {
      const text = readUserFile(path) ?? newSettingsFile();
      // Editing a file that does not parse could destroy what the user meant.
      parseJsonObject(text);
      await writeAtomically(path, withJsonValue(text, keyPath, value));
    });
  } catch (error) {
    throw new Error(`Could not save "${keyPath.join(".")}" in ${path}: ${errorMessage(error)}. The file is unchanged.`);
  }
}

function newSettingsFile(): string {
  const $schema = pathToFileURL(packagePath("rig.schema.json")).href;
  return `${JSON.stringify({ $schema, version: SETTINGS_VERSION }, null, 2)}\n`;
}
