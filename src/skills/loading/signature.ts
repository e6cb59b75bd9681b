import { disk } from "../../kit/process/disk.ts";
import { packagePath, readPrompt } from "../../kit/storage/paths.ts";

/**
 * The `skill` tool's line. It names the library, since the system prompt lists every other skill. Each folder has its
 * skill's name, which spares the start the reading of every file.
 */
export function skillSignature(hasLibrary: boolean): string {
  if (!hasLibrary) return "{name|query}";
  return `{name|query} ${readPrompt("skills/when", { names: disk.list(packagePath("skills")).sort().join(" ") })}`;
}
