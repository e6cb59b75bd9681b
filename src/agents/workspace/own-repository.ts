// A child's git has a repository of its own, which borrows the user's objects and starts with a copy of the refs.
// A linked worktree would share the stash, the branches and the settings.
import { existsSync } from "node:fs";
import { appendFile, cp, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Workspace } from "../ledger.ts";
import { childGit, commonFolder, copyIndex, gitIn, linesOf, quotePath } from "./git.ts";
import { besideWorkspace } from "./notes.ts";

export const REF_FORMAT = "--format=%(objectname) %(refname)";
/** Beside the workspace: the refs that the child was given. */
export const GIVEN_REFS = "refs";

const COPIED = ["hooks", "info/exclude", "info/attributes", "info/sparse-checkout", "shallow"];
/** What ties a linked worktree to its repository. */
const TIES = ["commondir", "gitdir", "config.worktree", "modules", "locked"];

/** Makes `<folder>/.git`, on the workspace's branch. */
export async function createRepository(workspace: Workspace, folder: string): Promise<void> {
  const { repository, branch } = workspace;
  const git = gitIn(repository);
  const common = await commonFolder(repository);
  const own = join(folder, ".git");
  const format = await git.line("rev-parse", "--show-object-format");
  const env = { GIT_DIR: own, GIT_COMMON_DIR: undefined, GIT_WORK_TREE: undefined, GIT_DEFAULT_REF_FORMAT: "files" };
  await gitIn(folder, env).line("init", "--template=", `--object-format=${format}`, `--initial-branch=${branch}`);
  await writeFile(join(own, "objects/info/alternates"), `${join(common, "objects")}\n`);
  await mkdir(join(own, "info"));
  for (const name of COPIED.filter((each) => existsSync(join(common, each)))) {
    await cp(join(common, name), join(own, name), { recursive: true, dereference: name !== "hooks" });
  }
  await appendFile(join(own, "info/exclude"), "");
  await appendFile(join(own, "config"), await borrowedSettings(repository, common));

  const refs = await git.output(["for-each-ref", REF_FORMAT, "refs/heads", "refs/tags", "refs/remotes"]);
  await writeFile(join(own, "packed-refs"), refs);
  await writeFile(besideWorkspace(workspace, GIVEN_REFS), refs);
}

/** The author is spelled out, since the user's settings may give it for the project's folder alone. */
async function borrowedSettings(repository: string, common: string): Promise<string> {
  const { stdout } = await gitIn(repository).attempt(["config", "--get-regexp", "^user\\.(name|email)$"]);
  const author = linesOf(stdout).map((line) => {
    const [, key = "", value = ""] = /^user\.(\w+) ?(.*)/.exec(line) ?? [];
    return `\t${key} = ${quotePath(value)}`;
  });
  const included = `\tpath = ${quotePath(join(common, "config"))}`;
  return ["[include]", included, "[core]", "\tbare = false", "[user]", ...author, ""].join("\n");
}

/** Gives a repository of its own to a workspace that an earlier pi-rig made as a linked worktree. */
export async function detachWorktree(workspace: Workspace): Promise<void> {
  const { repository, path } = workspace;
  const linked = join(await commonFolder(repository), "worktrees", basename(path));
  if (!existsSync(linked)) return;
  if (!childGit(path)) {
    const draft = besideWorkspace(workspace, "new");
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft);
    await createRepository(workspace, draft);
    // Its HEAD, its index, and a merge or rebase that is under way.
    const isState = (source: string): boolean => !TIES.some((name) => source === join(linked, name));
    await cp(linked, join(draft, ".git"), { recursive: true, preserveTimestamps: true, filter: isState });
    if (existsSync(join(linked, "index"))) await copyIndex(join(linked, "index"), besideWorkspace(workspace, "index"));
    await rm(join(path, ".git"), { force: true });
    await rename(join(draft, ".git"), join(path, ".git"));
  }
  // The repositories of submodules that the child checked out are found there.
  if (!existsSync(join(linked, "modules"))) await rm(linked, { recursive: true, force: true });
}
