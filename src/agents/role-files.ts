import { basename, join } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { Origin } from "../kit/ports/set-up.ts";
import { disk } from "../kit/process/disk.ts";
import { packagePath } from "../kit/storage/paths.ts";
import { filesBelow } from "../kit/storage/walk.ts";

type RoleSource = "built-in" | "user" | "project";

const MARKDOWN = /(?<!(?:^|[\\/])(?:README|readme|CLAUDE|AGENTS))\.(md|MD)$/;

export interface RoleFile {
  source: RoleSource;
  path: string;
  /** From the file's name; its frontmatter may give another. */
  name: string;
  /** Set for a file of another agent's set-up. */
  origin?: Origin;
}

export function roleName(written: string): string {
  return written
    .trim()
    .toLowerCase()
    .replace(/^aili\./, "")
    .replace(/\s+/g, "-");
}

export function inPlugin(name: string, origin: Origin | undefined): string {
  return origin?.plugin ? `${roleName(origin.plugin.name)}:${name}` : name;
}

/** The role files, in rising order of precedence. Pi's own come after another agent's of the same scope. */
export function listRoleFiles(cwd: string, foreign: readonly Origin[] = []): RoleFile[] {
  return [
    ...ownFiles("built-in", packagePath("roles")),
    ...foreign.filter(({ scope }) => scope === "home").flatMap(foreignFiles),
    ...ownFiles("user", join(getAgentDir(), "agents")),
    ...foreign.filter(({ scope }) => scope === "project").flatMap(foreignFiles),
    ...ownFiles("project", join(cwd, CONFIG_DIR_NAME, "agents")),
  ];
}

function ownFiles(source: RoleSource, folder: string): RoleFile[] {
  const names = disk.list(folder).filter((file) => /\.md$/i.test(file) && !/^readme\.md$/i.test(file));
  return names.sort().map((file) => ({ source, path: join(folder, file), name: nameOf(file) }));
}

function foreignFiles(folder: Origin): RoleFile[] {
  const wanted = folder.dialect === "codex" ? /\.toml$/i : MARKDOWN;
  // A link in a repository can lead to any file of the user's.
  const paths = filesBelow(folder.path, wanted).filter((path) => wanted.test(disk.real(path)));
  return paths.map((path) => ({
    source: folder.scope === "home" ? "user" : "project",
    path,
    name: inPlugin(nameOf(path), folder),
    origin: { ...folder, path },
  }));
}

function nameOf(path: string): string {
  return roleName(basename(path).replace(/\.\w+$/, ""));
}
