import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { CONFIG_DIR_NAME, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";

export function usersSkillFolders(): string[] {
  return [join(getAgentDir(), "skills"), join(homedir(), ".agents", "skills")];
}

/** Those of the folders that Pi takes skills from which exist. It runs at each start. */
export function piSkillFolders(ctx: ExtensionContext): string[] {
  const projects = ctx.isProjectTrusted() ? [CONFIG_DIR_NAME, ".agents"] : [];
  const folders = [...projects.map((name) => join(ctx.cwd, name, "skills")), ...usersSkillFolders()];
  return folders.filter((folder) => existsSync(folder));
}
