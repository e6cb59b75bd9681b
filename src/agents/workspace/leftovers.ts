// What a workspace holds that its branch does not.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../../kit/process/git.ts";
import { inSlices, type Work } from "../../kit/process/slices.ts";
import { identityOf } from "../../kit/storage/edits.ts";
import type { Workspace } from "../ledger.ts";
import { refsLeftBehind } from "./commits.ts";
import { isCacheFolder, isDependencyFolder } from "./generated.ts";
import { joinFields, MODES } from "./git.ts";
import { readNotes } from "./notes.ts";

/** Each as words for the user. `git` has the index from which `tree` was written. */
export async function findLeftovers(workspace: Workspace, git: Git, tree: string): Promise<string[]> {
  const { path } = workspace;
  const others = await git.fields(["ls-files", "-z", "--others", "--directory"]);
  const disposable = await disposableAmong(workspace, git, others);
  const untracked = others.filter((route) => !disposable.has(route));
  const folders = await git.fields(["ls-tree", "-r", "-d", "-z", tree]);
  return [...(await inSlices(describe(path, untracked, folders))), ...(await refsLeftBehind(workspace))];
}

/** Dependencies that the rig copied in, and what looks generated and is ignored too. */
async function disposableAmong(workspace: Workspace, git: Git, routes: string[]): Promise<Set<string>> {
  const folders = routes.filter((route) => route.endsWith("/"));
  const generated = folders.filter((route) => {
    const folder = join(workspace.path, route);
    return isCacheFolder(folder) || isDependencyFolder(folder);
  });
  const copied = readNotes(workspace).dependencies.map((route) => `${route}/`);
  if (generated.length === 0) return new Set(copied);
  // Some ignore themselves, by a file inside. So the question is about a name in them.
  const input = joinFields(generated.map((route) => `./${route}x`));
  const { stdout } = await git.attempt(["check-ignore", "-z", "--no-index", "--stdin"], { input });
  const ignored = new Set(stdout.split("\0"));
  return new Set([...copied, ...generated.filter((route) => ignored.has(`./${route}x`))]);
}

/** `folders` are rows of `ls-tree`. git says nothing of a `.git` among tracked files, or of what is in a submodule. */
function* describe(root: string, untracked: string[], folders: string[]): Work<string[]> {
  const found: string[] = [];
  for (const route of untracked) {
    if (!route.endsWith("/") || (yield* holdsFile(join(root, route)))) found.push(route);
  }
  for (const row of folders) {
    yield;
    const route = row.slice(row.indexOf("\t") + 1);
    if (row.startsWith(MODES.submodule)) {
      if (yield* holdsFile(join(root, route))) found.push(`${route}/ (in a submodule)`);
    } else if (identityOf(join(root, route, ".git"))) {
      found.push(`${route}/.git (a repository's history)`);
    }
  }
  return found;
}

function* holdsFile(folder: string): Work<boolean> {
  yield;
  let entries: { name: string; isDirectory(): boolean }[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    // What cannot be read may hold anything.
    return identityOf(folder) !== undefined || folder.includes("\uFFFD");
  }
  for (const entry of entries) {
    if (!entry.isDirectory() || (yield* holdsFile(join(folder, entry.name)))) return true;
  }
  return false;
}
