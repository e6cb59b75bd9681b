import { randomBytes } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { copyFile, rm, stat, utimes } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { Git, splitFields } from "../kit/process/git.ts";
import { privateTempDir } from "../kit/storage/paths.ts";
import { statePath } from "../kit/storage/store.ts";
import type { Workspace } from "./ledger.ts";

const IDENTITY = {
  GIT_AUTHOR_NAME: "pi-rig",
  GIT_AUTHOR_EMAIL: "",
  GIT_COMMITTER_NAME: "pi-rig",
  GIT_COMMITTER_EMAIL: "",
};

function gitIn(cwd: string, env?: NodeJS.ProcessEnv): Git {
  return new Git({ cwd, env: { ...IDENTITY, ...env }, timeoutMs: 300_000 });
}

/** No filter runs, so its files are taken byte for byte. Their stored form would be merged over the user's. */
async function addAll(git: Git, folder: string): Promise<void> {
  await git.line("add", "--all");
  const filtered = [...(await git.unfilteredFiles()).values()].flat();
  const present = filtered.filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile());
  if (present.length === 0) return;
  const input = present.map((path) => `${path}\0`).join("");
  await git.output(["update-index", "-z", "--force-remove", "--stdin"], { input });
  await git.output(["update-index", "-z", "--add", "--stdin"], { input });
}

export async function findRepository(cwd: string): Promise<string> {
  const { code, stdout } = await gitIn(cwd).attempt(["rev-parse", "--show-toplevel", "HEAD"]);
  if (code === 0) return stdout.split("\n")[0] ?? cwd;
  throw new Error(
    `An isolated workspace needs a git repository with a commit, and ${cwd} is not in one. Use workspace "shared".`,
  );
}

export function planWorkspace(repository: string, agentId: string): Workspace {
  const id = `${agentId}-${randomBytes(3).toString("hex")}`;
  return { id, repository, path: statePath("worktrees", id), branch: `rig/${id}`, changed: 0 };
}

/** Runs `work` with an index of its own that holds the working tree as it is, and with that tree's id. */
async function withSnapshot<Result>(
  repository: string,
  work: (git: Git, tree: string) => Promise<Result>,
): Promise<Result> {
  const index = join(privateTempDir("git"), randomBytes(8).toString("hex"));
  const userIndex = resolve(repository, await gitIn(repository).line("rev-parse", "--git-path", "index"));
  const git = gitIn(repository, { GIT_INDEX_FILE: index });
  try {
    if (existsSync(userIndex)) {
      // A copy spares hashing every file. git trusts its entries by the file's date, so that is kept.
      const { atime, mtime } = await stat(userIndex);
      await copyFile(userIndex, index);
      await utimes(index, atime, mtime);
    }
    await addAll(git, repository);
    return await work(git, await git.line("write-tree"));
  } finally {
    await rm(index, { force: true });
  }
}

/** Makes the worktree exist: from its branch if it has one, and else from the repository's files as they are now. */
export async function checkOut(workspace: Workspace): Promise<Partial<Workspace>> {
  const { repository, path, branch, base } = workspace;
  const git = gitIn(repository);
  if (base && existsSync(path)) return {};
  if (base) {
    await git.line("worktree", "add", "--no-checkout", "--force", path, branch);
    await fill(workspace);
    return {};
  }
  const start = await withSnapshot(repository, async (_git, tree) =>
    tree === (await git.line("rev-parse", "HEAD^{tree}"))
      ? git.line("rev-parse", "HEAD")
      : git.line("commit-tree", "-p", "HEAD", "-m", "Uncommitted changes at the agent's start", tree),
  );
  await git.line("worktree", "add", "--no-checkout", "-b", branch, path, start);
  await fill(workspace);
  return { base: start };
}

/** A step of its own, since settings can apply to one branch or worktree alone. */
async function fill(workspace: Workspace): Promise<void> {
  const git = await worktreeGit(workspace);
  await git.line("read-tree", "--reset", "-u", "HEAD");
}

/** Git for the worktree, found through the repository: the child could have rewritten its own `.git` file. */
async function worktreeGit({ repository, path }: Workspace): Promise<Git> {
  const common = resolve(repository, await gitIn(repository).line("rev-parse", "--git-common-dir"));
  return gitIn(path, {
    GIT_DIR: join(common, "worktrees", basename(path)),
    GIT_COMMON_DIR: common,
    GIT_WORK_TREE: path,
  });
}

/** Commits the worktree's files to its branch, wherever the child left HEAD. */
export async function saveWork(workspace: Workspace, message: string): Promise<Partial<Workspace>> {
  const { branch, base, path } = workspace;
  if (!base || !existsSync(path)) return {};
  const git = await worktreeGit(workspace);
  await addAll(git, path);
  const tree = await git.line("write-tree");
  if (tree !== (await git.line("rev-parse", `${branch}^{tree}`))) {
    const commit = await git.line("commit-tree", "-p", branch, "-m", message, tree);
    await git.line("update-ref", `refs/heads/${branch}`, commit);
  }
  return { changed: (await git.fields(["diff-tree", "-r", "-z", "--name-only", base, branch])).length };
}

/** Removes a worktree that holds nothing of its own. An ignored file may be work, so it keeps the folder. */
export async function tidy(workspace: Workspace): Promise<Partial<Workspace>> {
  const { repository, path, branch, base, changed } = workspace;
  if (!base || changed > 0 || !existsSync(path)) return {};
  const inWorktree = await worktreeGit(workspace);
  const [head, tip] = (await inWorktree.line("rev-parse", "HEAD", branch)).split("\n");
  if (head !== tip || (await inWorktree.line("status", "--porcelain", "--ignored", "--untracked-files=normal")))
    return {};
  const git = gitIn(repository);
  // Checked above; without --force git would check again, by the child's `.git` file.
  await git.line("worktree", "remove", "--force", path);
  const hasNoCommits = (await git.line("reflog", "show", "--format=%H", `refs/heads/${branch}`)) === base;
  if (!hasNoCommits) return {};
  await git.line("branch", "-D", branch);
  return { base: "" };
}

export interface MergePreview {
  /** Absolute. */
  files: string[];
  diff: string;
}

/** Brings the branch's work into the repository's working tree. Its index and history are not touched. */
export function mergeBack(
  workspace: Workspace,
  approve: (preview: MergePreview) => Promise<void>,
): Promise<{ files: string[]; base: string }> {
  const { repository, branch, base = "", path } = workspace;
  return withSnapshot(repository, async (git, tree) => {
    // With the base as its parent, git finds the right common ancestor.
    const ours = await git.line("commit-tree", "-p", base, "-m", "Working tree", tree);
    const tip = await git.line("rev-parse", `refs/heads/${branch}`);
    const merge = await git.attempt(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, tip]);
    const [merged, ...conflicts] = splitFields(merge.stdout).filter(Boolean);
    const kept = `Nothing was changed. The work is kept on the branch ${branch}, checked out in ${path}.`;
    if (!merged)
      throw new Error(`git could not merge (it needs 2.38 or newer): ${merge.stderr.split("\n")[0]} ${kept}`);
    if (merge.code !== 0)
      throw new Error(
        `The merge conflicts in ${conflicts.join(", ")}. ${kept} See it with: git diff ${base.slice(0, 12)} ${branch}`,
      );

    const changed = (...filter: string[]): Promise<string[]> =>
      git.fields(["diff-tree", "-r", "-z", "--name-only", ...filter, tree, merged]);
    const ignored = new Set(
      await git.fields(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]),
    );
    const overwritten = (await changed("--diff-filter=A")).filter(
      (file) =>
        existsSync(join(repository, file)) &&
        [...ignored].some((entry) => file === entry || (entry.endsWith("/") && file.startsWith(entry))),
    );
    if (overwritten.length > 0)
      throw new Error(`The merge would overwrite the ignored ${overwritten.join(", ")}. ${kept}`);
    const files = await changed();
    await approve({
      files: files.map((file) => join(repository, file)),
      diff: await git.line("diff-tree", "-p", tree, merged),
    });
    await git.line("read-tree", "-m", "-u", tree, merged);
    return { files, base: tip };
  });
}
