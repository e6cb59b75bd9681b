// Works out what a merge would change, and refuses one that would cost the user anything. It changes no file.
import { lstatSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { disk } from "../../kit/process/disk.ts";
import { type Git, splitFields } from "../../kit/process/git.ts";
import { inSlices, type Work } from "../../kit/process/slices.ts";
import { type Edit, identityOf, obstacleTo } from "../../kit/storage/edits.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import type { Workspace } from "../ledger.ts";
import { mergeAncestor } from "./commits.ts";
import { type Change, changesOf, MODES } from "./git.ts";
import { withSnapshot } from "./snapshot.ts";

const MAX_NAMED = 10;
const MAX_DIFFED_FILES = 500;
const MAX_DIFF_BYTES = 2 * 1024 * 1024;

export interface Step extends Change {
  /** Real and absolute. */
  path: string;
  /** The identity of the user's file, if there is one. */
  expected: string | undefined;
  /** That file's permissions, unless it is a link. */
  permissions: number | undefined;
}

export interface MergePlan {
  root: string;
  /** The branch's commit that is merged. */
  tip: string;
  /** The tree that results. */
  merged: string;
  steps: Step[];
  /** Changes that are not made, as words for the user. */
  skipped: string[];
  diff: string;
}

export function planMerge(workspace: Workspace): Promise<MergePlan> {
  const root = disk.real(workspace.repository);
  return withSnapshot(root, async (git, ours) => {
    const tip = await git.line("rev-parse", `refs/heads/${workspace.branch}`);
    const merged = await mergeTrees(git, workspace, ours, tip);
    const wanted: Change[] = [];
    const skipped: string[] = [];
    for (const change of await changesOf(git, "diff-tree", "-r", "--ignore-submodules=none", ours, merged)) {
      const why = await reasonToSkip(git, workspace, change);
      if (why) skipped.push(`${change.route} (${why})`);
      else wanted.push(change);
    }
    const steps = await inSlices(locate(root, wanted));
    const problems = [...(await problemsInGit(git, root, ours, steps)), ...(await inSlices(problemsOnDisk(steps)))];
    if (problems.length > 0) throw refusal(workspace, problems);
    return { root, tip, merged, steps, skipped, diff: await diffOf(git, ours, merged, steps) };
  });
}

export function editOf({ path, route, newMode, expected }: Step, stage: string): Edit {
  if (newMode === MODES.absent) return { action: "remove", path, expected };
  return { action: "put", path, source: join(stage, route), expected };
}

export function whereKept({ branch, path }: Workspace): string {
  return `The work is kept on the branch ${branch}, checked out in ${path}.`;
}

async function mergeTrees(git: Git, workspace: Workspace, ours: string, tip: string): Promise<string> {
  const { branch } = workspace;
  const base = await mergeAncestor(workspace);
  // With the base as the parent of both, git takes it as their ancestor whatever the child did to its history.
  const sides = [
    await git.line("commit-tree", "-p", base, "-m", "Working tree", ours),
    await git.line("commit-tree", "-p", base, "-m", "Agent's work", `${tip}^{tree}`),
  ];
  const merge = await git.attempt(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ...sides]);
  const [merged, ...conflicts] = splitFields(merge.stdout).filter(Boolean);
  const kept = `Nothing was changed. ${whereKept(workspace)}`;
  if (!merged) throw new Error(`git could not merge (it needs 2.38 or newer): ${merge.stderr.split("\n")[0]} ${kept}`);
  if (merge.code === 0) return merged;
  // Where a file meets a folder, git adds the commit's id to the file's name.
  const names = new Set(conflicts.map((name) => name.replace(/~[0-9a-f]{40,}$/, "")));
  throw new Error(
    `The merge conflicts in ${[...names].join(", ")}. ${kept} See it with: git diff ${base.slice(0, 12)} ${branch}`,
  );
}

async function reasonToSkip(git: Git, workspace: Workspace, change: Change): Promise<string | undefined> {
  const { route, oldMode, newMode, newId } = change;
  if (newMode === MODES.submodule) return "a submodule's commit";
  if (oldMode === MODES.submodule && newMode === MODES.absent) return "the removal of a submodule";
  if (newMode !== MODES.link) return undefined;
  const path = join(disk.real(workspace.repository), route);
  const target = resolve(dirname(path), await git.output(["cat-file", "blob", newId]));
  if (join(disk.real(dirname(target)), target.slice(dirname(target).length)) === path) return "a link to itself";
  return isWithin(workspace.path, target) ? "a link into the agent's folder" : undefined;
}

function* locate(root: string, changes: Change[]): Work<Step[]> {
  const steps: Step[] = [];
  for (const change of changes) {
    yield;
    const path = join(root, change.route);
    const isKnown = change.oldMode !== MODES.absent && change.oldMode !== MODES.submodule;
    const expected = isKnown ? identityOf(path) : undefined;
    const stats = expected ? lstatSync(path) : undefined;
    steps.push({ ...change, path, expected, permissions: stats?.isFile() ? stats.mode & 0o777 : undefined });
  }
  return steps;
}

/** Asked after the files' identities were taken, so that no edit falls between the snapshot and those. */
async function problemsInGit(git: Git, root: string, ours: string, steps: Step[]): Promise<string[]> {
  const edited = new Set(await git.fields(["diff-files", "-z", "--name-only", "--ignore-submodules=all"]));
  const problems = steps.filter(({ route }) => edited.has(route)).map(({ route }) => `${route} has changed meanwhile`);
  for (const folder of await inSlices(repositoriesAbove(root, steps))) {
    const { stdout } = await git.attempt(["cat-file", "-t", `${ours}:${folder}`]);
    if (stdout.trim() !== "tree") problems.push(`${folder}/ is a repository of its own`);
  }
  return problems;
}

function* repositoriesAbove(root: string, steps: Step[]): Work<string[]> {
  const seen = new Set(["."]);
  const repositories: string[] = [];
  for (const { route } of steps) {
    yield;
    for (let folder = dirname(route); !seen.has(folder); folder = dirname(folder)) {
      seen.add(folder);
      const isFolder = identityOf(join(root, folder)) === "folder";
      if (isFolder && identityOf(join(root, folder, ".git"))) repositories.push(folder);
    }
  }
  return repositories;
}

function* problemsOnDisk(steps: Step[]): Work<string[]> {
  const removed = new Set(steps.filter(({ newMode }) => newMode === MODES.absent).map(({ path }) => path));
  const problems: string[] = [];
  for (const step of steps) {
    yield;
    const problem = problemWith(step, removed);
    if (problem) problems.push(problem);
  }
  return problems;
}

function problemWith(step: Step, removed: Set<string>): string | undefined {
  const { route, path, oldMode } = step;
  if (route.includes("\uFFFD")) return `${route} has a name that is not UTF-8`;
  const obstacle = obstacleTo(editOf(step, ""), removed);
  if (!obstacle) return undefined;
  const isBelowLink = disk.real(dirname(path)) !== dirname(path);
  const isOverFile = oldMode === MODES.absent && !isBelowLink && ![undefined, "folder"].includes(identityOf(path));
  return isOverFile ? `it would overwrite the ignored ${route}` : `${route} ${obstacle}`;
}

function refusal(workspace: Workspace, problems: string[]): Error {
  const more = problems.length > MAX_NAMED ? [`and ${problems.length - MAX_NAMED} more`] : [];
  const named = [...problems.slice(0, MAX_NAMED), ...more].join("; ");
  const remedy = "Move yours aside or have the agent drop its own, then merge again.";
  return new Error(`The merge was refused: ${named}. Nothing was changed. ${whereKept(workspace)} ${remedy}`);
}

/** Only for the question, so one too large to show does not stop the merge. */
async function diffOf(git: Git, ours: string, merged: string, steps: Step[]): Promise<string> {
  const tooLarge = `The changes are too large to show: git diff ${ours.slice(0, 12)} ${merged.slice(0, 12)}`;
  if (steps.length === 0) return "";
  if (steps.length > MAX_DIFFED_FILES) return tooLarge;
  const routes = steps.map(({ route }) => `:(literal)${route}`);
  return git.output(["diff-tree", "-p", ours, merged, "--", ...routes], { maxBytes: MAX_DIFF_BYTES }).then(
    (diff) => diff.trimEnd(),
    () => tooLarge,
  );
}
