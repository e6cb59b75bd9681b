// Commits a workspace's files to its branch in the user's repository. The child's own repository is only read.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { type Git, splitFields } from "../../kit/process/git.ts";
import type { Workspace } from "../ledger.ts";
import { importCommits } from "./commits.ts";
import { changesOf, childGit, commitOf, gitIn, gitOver, linesOf, MODES, updateIndex } from "./git.ts";
import { findLeftovers } from "./leftovers.ts";
import { besideWorkspace, readNotes } from "./notes.ts";
import { detachWorktree } from "./own-repository.ts";
import { stageFiles } from "./snapshot.ts";

const MAX_NAMED = 20;

/** The files count as they are, wherever the child left its HEAD. */
export async function saveWork(workspace: Workspace, message: string): Promise<Partial<Workspace>> {
  const { repository, base, path } = workspace;
  if (!base) return {};
  if (!existsSync(path)) return { changed: await countChanges(workspace, base), leftovers: [] };
  await detachWorktree(workspace);
  const index = besideWorkspace(workspace, "index");
  // Left by a git that was killed: nothing else uses this index.
  await rm(`${index}.lock`, { force: true });
  const git = await gitOver(repository, path, index);
  if (!existsSync(index)) await git.line("read-tree", base);
  await forgetNewSubmodules(git, base);
  const tree = await stageFiles(git, path, {
    entersRepositories: true,
    excluded: readNotes(workspace).dependencies,
    forced: await forcedFiles(path),
  });
  await advanceBranch(workspace, base, tree, message);
  const leftovers = await findLeftovers(workspace, git, tree);
  const more = leftovers.length > MAX_NAMED ? [`${leftovers.length - MAX_NAMED} more`] : [];
  return {
    changed: await countChanges(workspace, base),
    saved: tree,
    leftovers: [...leftovers.slice(0, MAX_NAMED), ...more],
  };
}

/** An earlier pi-rig recorded a repository that the child made as a submodule, without its files. */
async function forgetNewSubmodules(git: Git, base: string): Promise<void> {
  const changes = await changesOf(git, "diff-index", "--cached", "--ignore-submodules=none", base);
  const added = changes.filter(({ oldMode, newMode }) => newMode === MODES.submodule && oldMode !== newMode);
  const routes = added.map(({ route }) => route);
  await updateIndex(git, ["--force-remove"], routes);
}

/** What the child added with `git add --force`. */
async function forcedFiles(folder: string): Promise<string[]> {
  const listed = await childGit(folder)?.attempt(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
  return splitFields(listed?.stdout ?? "");
}

async function advanceBranch(workspace: Workspace, base: string, tree: string, message: string): Promise<void> {
  const git = gitIn(workspace.repository);
  const ref = `refs/heads/${workspace.branch}`;
  const existing = await commitOf(git, ref);
  const tip = existing ?? base;
  const { head, dropped } = await importCommits(workspace);
  // The user may have committed to the branch since.
  if (existing && tree === workspace.saved && !head && dropped.length === 0) return;
  const parents = head ? linesOf(await git.line("merge-base", "--independent", tip, head)) : [tip];
  const [first = tip] = parents;
  const isCommitted = parents.length === 1 && tree === (await git.line("rev-parse", `${first}^{tree}`));
  const parentFlags = parents.flatMap((parent) => ["-p", parent]);
  const next = isCommitted ? first : await git.line("commit-tree", ...parentFlags, "-m", message, tree);
  // What the child dropped is kept where git keeps such things: in the branch's reflog.
  const steps = next === existing && dropped.length === 0 ? [] : [...dropped, next];
  for (const commit of steps) await git.line("update-ref", "--create-reflog", "-m", message, ref, commit);
}

async function countChanges({ repository, branch }: Workspace, base: string): Promise<number> {
  const git = gitIn(repository);
  const tip = await commitOf(git, `refs/heads/${branch}`);
  if (!tip) return 0;
  return (await git.fields(["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", base, tip])).length;
}
