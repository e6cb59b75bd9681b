// The ways in which git is run for a workspace.
import { randomBytes } from "node:crypto";
import { lstatSync } from "node:fs";
import { copyFile, rm, stat, utimes } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Git } from "../../kit/process/git.ts";
import { privateTempDir } from "../../kit/storage/paths.ts";

export const MODES = { absent: "000000", executable: "100755", link: "120000", submodule: "160000" };

const IDENTITY = {
  GIT_AUTHOR_NAME: "pi-rig",
  GIT_AUTHOR_EMAIL: "",
  GIT_COMMITTER_NAME: "pi-rig",
  GIT_COMMITTER_EMAIL: "",
};

/** An index of the rig's stands alone, and believes nothing about a file without looking. */
const SETTINGS = [
  "core.splitIndex=false",
  "core.untrackedCache=false",
  "core.ignoreStat=false",
  "core.safecrlf=false",
  "index.sparse=false",
];

/** One path of a raw diff. */
export interface Change {
  route: string;
  oldMode: string;
  newMode: string;
  oldId: string;
  newId: string;
}

export function gitIn(cwd: string, env?: NodeJS.ProcessEnv): Git {
  return new Git({ cwd, env: { ...IDENTITY, ...env }, settings: SETTINGS, timeoutMs: 300_000 });
}

/** The user's repository, at work on another folder. Whatever `.git` that folder holds plays no part. */
export async function gitOver(repository: string, folder: string, index: string): Promise<Git> {
  const gitFolder = await gitIn(repository).line("rev-parse", "--absolute-git-dir");
  return gitIn(folder, { GIT_DIR: gitFolder, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index });
}

/** The child's own repository, unless the child has done away with it. */
export function childGit(folder: string): Git | undefined {
  const gitFolder = join(folder, ".git");
  if (!lstatSync(gitFolder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  return gitIn(folder, {
    GIT_DIR: gitFolder,
    GIT_COMMON_DIR: gitFolder,
    GIT_WORK_TREE: folder,
    GIT_INDEX_FILE: undefined,
  });
}

/** The folder with the repository's objects and refs. */
export async function commonFolder(repository: string): Promise<string> {
  return resolve(repository, await gitIn(repository).line("rev-parse", "--git-common-dir"));
}

export async function commitOf(git: Git, name: string): Promise<string | undefined> {
  const { code, stdout } = await git.attempt(["rev-parse", "--verify", "--quiet", `${name}^{commit}`]);
  return code === 0 ? stdout.trim() : undefined;
}

export async function withScratchIndex<Result>(work: (index: string) => Promise<Result>): Promise<Result> {
  const index = join(privateTempDir("git"), randomBytes(8).toString("hex"));
  try {
    return await work(index);
  } finally {
    await rm(index, { force: true });
  }
}

/** A copy spares hashing every file. git trusts its entries by the file's date, so that is kept. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const { atime, mtime } = await stat(from);
  await copyFile(from, to);
  await utimes(to, atime, mtime);
}

/** Runs `diff-tree`, `diff-index` or `diff-files`. */
export async function changesOf(git: Git, command: string, ...args: string[]): Promise<Change[]> {
  const fields = await git.fields([command, "--raw", "-z", "--no-abbrev", ...args]);
  const changes: Change[] = [];
  for (let index = 0; index < fields.length; index += 2) {
    const [oldMode = "", newMode = "", oldId = "", newId = ""] = (fields[index] ?? "").slice(1).split(" ");
    changes.push({ route: fields[index + 1] ?? "", oldMode, newMode, oldId, newId });
  }
  return changes;
}

export async function updateIndex(git: Git, flags: string[], routes: string[]): Promise<void> {
  if (routes.length === 0) return;
  await git.output(["update-index", "-z", ...flags, "--stdin"], { input: joinFields(routes) });
}

export function joinFields(fields: string[]): string {
  return fields.map((field) => `${field}\0`).join("");
}

export function linesOf(output: string): string[] {
  return output.split("\n").filter(Boolean);
}

/** For where git takes a path on a line or in a list. */
export function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"`;
}
