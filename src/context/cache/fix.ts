import { constants } from "node:fs";
import { copyFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Api, Model } from "@earendil-works/pi-ai";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { findNodeAtLocation, type JSONPath, parseTree } from "jsonc-parser";
import { errorMessage } from "../../kit/output/text.ts";
import type { Approvals } from "../../kit/owners/approvals.ts";
import { parseJsonObject, readUserFile, withJsonValue } from "../../kit/settings/jsonc.ts";
import { withFileLock, writeAtomically } from "../../kit/storage/files.ts";
import { adviseOn } from "./advice.ts";

type Named = Pick<Model<Api>, "provider" | "id">;

/** The text of models.json with `compat` values set for one model, and each change as a line. */
export function withCompat(text: string, { provider, id }: Named, compat: object): { text: string; lines: string[] } {
  parseJsonObject(text);
  const root = parseTree(text, [], { allowTrailingComma: true });
  const listed = root && findNodeAtLocation(root, ["providers", provider, "models"])?.children;
  const index = listed?.findIndex((node) => findNodeAtLocation(node, ["id"])?.value === id) ?? -1;
  const home: JSONPath = ["providers", provider, ...(index >= 0 ? ["models", index] : ["modelOverrides", id])];
  const result = { text, lines: [] as string[] };
  for (const [key, value] of Object.entries(compat)) {
    const path = [...home, "compat", key];
    result.text = withJsonValue(result.text, path, value);
    // The path and not a diff, whose context lines could show an API key.
    result.lines.push(`+ ${path.join(".")}: ${JSON.stringify(value)}`);
  }
  return result;
}

export async function fixModelsFile(model: Model<Api>, approvals: Approvals): Promise<string> {
  const compat = Object.assign({}, ...adviseOn(model).map((advice) => advice.compat));
  if (Object.keys(compat).length === 0) return `There is nothing to change in models.json for ${model.id}.`;
  const path = join(getAgentDir(), "models.json");
  try {
    const before = readUserFile(path);
    const after = withCompat(before ?? "", model, compat);
    if (after.text === before) return "models.json already has these settings. Select the model again in /model.";
    const answer = await approvals.ask({
      asker: "cache",
      title: `Change ${path}? An endpoint that does not know these settings may refuse requests.`,
      body: after.lines.join("\n"),
      bodyKind: "diff",
      choices: [
        { id: "write", label: "Change it and keep a backup" },
        { id: "leave", label: "Leave it" },
      ],
    });
    if (answer.status === "no-ui")
      throw new Error(`nobody can be asked here. Add this yourself:\n${after.lines.join("\n")}`);
    if (answer.status !== "answered" || answer.choice !== "write") return "models.json is unchanged.";
    const backup = `${path}.${new Date().toISOString().replace(/\D/g, "")}.bak`;
    await withFileLock(path, async () => {
      if (readUserFile(path) !== before) throw new Error("it was edited meanwhile. Run /cache fix again.");
      if (before === undefined) return writeAtomically(path, after.text, 0o600);
      await copyFile(path, backup, constants.COPYFILE_EXCL);
      await writeAtomically(await realpath(path), after.text);
    });
    return `Changed ${path}.${before === undefined ? "" : ` The backup is ${backup}.`} Select the model again in /model to use it.`;
  } catch (error) {
    throw new Error(`${path} is unchanged: ${errorMessage(error)}`);
  }
}
