import { readdirSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";
import { packagePath } from "../kit/storage/paths.ts";

type RoleSource = "built-in" | "user" | "project";

export interface RoleFile {
  source: RoleSource;
  path: string;
  /** From the file's name; its frontmatter may give another. */
  name: string;
}

export function roleName(written: string): string {
  return written
    .trim()
    .toLowerCase()
    .replace(/^aili\./, "")
    .replace(/\s+/g, "-");
}

/** The role files, in rising order of precedence. */
export function listRoleFiles(cwd: string): RoleFile[] {
  const folders: [RoleSource, string][] = [
    ["built-in", packagePath("roles")],
    ["user", join(getAgentDir(), "agents")],
    ["project", join(cwd, CONFIG_DIR_NAME, "agents")],
  ];
  return folders.flatMap(([source, folder]) =>
    fileNames(folder)
      .filter((file) => /\.md$/i.test(file) && !/^readme\.md$/i.test(file))
      .map((file) => ({ source, path: join(folder, file), name: roleName(file.slice(0, -3)) })),
  );
}

function fileNames(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    // Most people have no such folder.
    return [];
  }
}
