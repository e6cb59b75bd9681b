// Brings the commits that a child made in its own repository into the user's.
import { existsSync, readFileSync } from "node:fs";
import { copyFile, mkdir, readdir, rename } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { Workspace } from "../ledger.ts";
import { childGit, commitOf, commonFolder, gitIn, linesOf, quotePath } from "./git.ts";
import { besideWorkspace } from "./notes.ts";
import { GIVEN_REFS, REF_FORMAT } from "./own-repository.ts";

export const START_MESSAGE = "Uncommitted changes at the agent's start";

export interface Imported {
  /** The child's HEAD, if the user's repository did not hold it. */
  head?: string;
  /** The ends of lines that it left, by an amend or a reset. */
  dropped: string[];
}

export async function importCommits({ repository, path }: Workspace): Promise<Imported> {
  const child = childGit(path);
  if (!child) return { dropped: [] };
  const head = await commitOf(child, "HEAD");
  const visited = linesOf((await child.attempt(["rev-list", "--walk-reflogs", "HEAD", "--"])).stdout);
  const candidates = [...new Set([...visited, ...(head ? [head] : [])])];
  if (candidates.length === 0) return { dropped: [] };

  const git = gitIn(repository, { GIT_ALTERNATE_OBJECT_DIRECTORIES: quotePath(join(path, ".git/objects")) });
  const input = `${candidates.join("\n")}\n`;
  const listing = await git.output(["rev-list", "--parents", "--stdin", "--not", "--all", "--reflog"], { input });
  const rows = linesOf(listing).map((line) => line.split(" "));
  if (rows.length === 0) return { dropped: [] };
  const fresh = new Set(rows.map(([commit = ""]) => commit));
  const parents = new Set(rows.flatMap((row) => row.slice(1)));
  const ends = [...fresh].filter((commit) => !parents.has(commit));
  const known = [...parents].filter((commit) => !fresh.has(commit)).map((commit) => `^${commit}`);

  const common = await commonFolder(repository);
  await copyLfsObjects(join(path, ".git/lfs/objects"), join(common, "lfs/objects"));
  await git.output(["pack-objects", "--quiet", "--revs", join(common, "objects/pack/pack")], {
    input: `${[...ends, ...known].join("\n")}\n`,
  });
  return { head: head && fresh.has(head) ? head : undefined, dropped: ends.filter((commit) => commit !== head) };
}

async function copyLfsObjects(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return;
  for (const entry of await readdir(from, { recursive: true, withFileTypes: true })) {
    const source = join(entry.parentPath, entry.name);
    const target = join(to, relative(from, source));
    if (!entry.isFile() || existsSync(target)) continue;
    await mkdir(dirname(target), { recursive: true });
    await copyFile(source, `${target}.new`);
    await rename(`${target}.new`, target);
  }
}

/** The child's stash, and its branches and tags with commits that its HEAD lacks, each as words for the user. */
export async function refsLeftBehind(workspace: Workspace): Promise<string[]> {
  const child = childGit(workspace.path);
  if (!child) return [];
  const unmerged = (await commitOf(child, "HEAD")) ? ["--no-merged=HEAD"] : [];
  const { code, stdout } = await child.attempt(["for-each-ref", REF_FORMAT, ...unmerged]);
  if (code !== 0) return [".git (git cannot read it)"];
  const file = besideWorkspace(workspace, GIVEN_REFS);
  const given = new Set(existsSync(file) ? linesOf(readFileSync(file, "utf8")) : []);
  const names = linesOf(stdout)
    .filter((line) => !given.has(line))
    .map((line) => line.slice(line.indexOf(" ") + 1))
    .filter((name) => !name.startsWith("refs/remotes/"));
  return names.map((name) => (name === "refs/stash" ? "its stash" : `its ${name}`));
}

/** A child that switches to another branch leaves the user's uncommitted work behind, which is not deleting it. */
export async function mergeAncestor({ repository, path, base = "" }: Workspace): Promise<string> {
  const child = existsSync(path) ? childGit(path) : undefined;
  if (!child || (await gitIn(repository).line("log", "-1", "--format=%s", base)) !== START_MESSAGE) return base;
  const { code, stdout } = await child.attempt(["merge-base", base, "HEAD"]);
  return code === 0 ? stdout.trim() : base;
}
