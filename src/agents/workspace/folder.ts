// Makes and removes a workspace's folder. It appears and goes by a rename, since a part of it would read as deletions.
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { disk } from "../../kit/process/disk.ts";
import { identityOf } from "../../kit/storage/edits.ts";
import type { Workspace } from "../ledger.ts";
import { START_MESSAGE } from "./commits.ts";
import { commitOf, copyIndex, gitIn, gitOver, linesOf } from "./git.ts";
import { besideWorkspace, readNotes, updateNotes } from "./notes.ts";
import { createRepository, detachWorktree } from "./own-repository.ts";
import { saveWork } from "./save.ts";
import { withSnapshot } from "./snapshot.ts";
import { moveToTrash } from "./trash.ts";

export async function findRepository(cwd: string): Promise<string> {
  const { code, stdout } = await gitIn(cwd).attempt(["rev-parse", "--show-toplevel", "HEAD"]);
  if (code === 0) return stdout.split("\n")[0] ?? cwd;
  throw new Error(
    `An isolated workspace needs a git repository with a commit, and ${cwd} is not in one. Use workspace "shared".`,
  );
}

/** Makes the folder exist: from its branch if it has one, and else from the repository's files as they are now. */
export async function checkOut(workspace: Workspace): Promise<Partial<Workspace>> {
  const { repository, path, branch, base } = workspace;
  if (base && existsSync(path)) {
    await detachWorktree(workspace);
    return {};
  }
  const tip = await commitOf(gitIn(repository), `refs/heads/${branch}`);
  const start = tip ?? (await startBranch(workspace));
  if (!existsSync(path)) await fill(workspace, start);
  await detachWorktree(workspace);
  return base && tip ? { saved: "" } : { saved: "", base: start, changed: 0 };
}

function startBranch({ repository, branch }: Workspace): Promise<string> {
  return withSnapshot(repository, async (git, tree) => {
    const [head = "", headTree] = linesOf(await git.line("rev-parse", "HEAD", "HEAD^{tree}"));
    const start = tree === headTree ? head : await git.line("commit-tree", "-p", head, "-m", START_MESSAGE, tree);
    await git.line("update-ref", "--create-reflog", `refs/heads/${branch}`, start, "");
    return start;
  });
}

async function fill(workspace: Workspace, commit: string): Promise<void> {
  const draft = besideWorkspace(workspace, "new");
  const index = besideWorkspace(workspace, "index");
  await moveToTrash(workspace, draft);
  for (const stale of [index, `${index}.lock`]) await rm(stale, { force: true });
  await mkdir(draft);
  const git = await gitOver(workspace.repository, draft, index);
  await git.line("read-tree", "--reset", "-u", commit);
  await createRepository(workspace, draft);
  await copyIndex(index, join(draft, ".git/index"));
  await updateNotes(workspace, { dependencies: [], isReady: false });
  await rename(draft, workspace.path);
}

/** Saves the work, and removes the folder if all that it holds has been merged. */
export async function saveAndTidy(workspace: Workspace, message: string): Promise<Partial<Workspace>> {
  const saved = await saveWork(workspace, message);
  if (saved.changed !== 0 || !existsSync(workspace.path)) return saved;
  if (saved.leftovers?.length) {
    await removeDependencies(workspace);
    return saved;
  }
  await moveToTrash(workspace, workspace.path);
  await moveToTrash(workspace, besideWorkspace(workspace));
  return (await removeUnusedBranch(workspace)) ? { ...saved, base: "" } : saved;
}

/** They are large, and are copied again if the child goes on. */
async function removeDependencies(workspace: Workspace): Promise<void> {
  const { dependencies } = readNotes(workspace);
  if (dependencies.length === 0) return;
  await updateNotes(workspace, { isReady: false });
  for (const route of dependencies) {
    const folder = join(disk.real(workspace.path), route);
    // The child may have put a link on the way, to the user's own.
    if (disk.real(folder) !== folder || identityOf(folder) !== "folder") continue;
    await moveToTrash(workspace, folder);
  }
  await updateNotes(workspace, { dependencies: [] });
}

async function removeUnusedBranch({ repository, branch, base }: Workspace): Promise<boolean> {
  const git = gitIn(repository);
  const history = await git.line("rev-list", "--walk-reflogs", `refs/heads/${branch}`, "--");
  if (history !== base) return false;
  // It refuses a branch that the user has checked out.
  return (await git.attempt(["branch", "-D", branch])).code === 0;
}
