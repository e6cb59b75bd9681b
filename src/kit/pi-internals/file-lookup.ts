// Pi does not export how its file tools find a file, and the guard must judge the very one that they open.
import { existsSync } from "node:fs";
import { VERSION } from "@earendil-works/pi-coding-agent";
import { firstExisting, macSpellings, placePath, spellingsOf, withPlainSpaces } from "../storage/resolve-path.ts";

export type PiFileTool = "read" | "write" | "edit" | "grep" | "find" | "ls";

export function fileOpenedByPi(tool: PiFileTool, written: string, cwd: string): string {
  if (VERSION.startsWith("1.10.")) return fileOpenedByPi110(tool, written, cwd);
  if (tool === "write") return placePath(written, cwd);
  return firstExisting(spellingsOf(written), cwd);
}

/** Delete this when Pi 1.10 is no longer supported. */
function fileOpenedByPi110(tool: PiFileTool, written: string, cwd: string): string {
  const place = placePath(withPlainSpaces(written).replace(/^@/, ""), cwd);
  if (tool !== "read") return place;
  return macSpellings(place).find((spelling) => existsSync(spelling)) ?? place;
}
