// Brings a branch's work into the user's files as one transaction. Their index and history are not touched.
import { chmod } from "node:fs/promises";
import { join, relative } from "node:path";
import { errorMessage } from "../../kit/output/text.ts";
import { disk } from "../../kit/process/disk.ts";
import { inSlices, type Work } from "../../kit/process/slices.ts";
import { type Edit, identityOf } from "../../kit/storage/edits.ts";
import { finishInterrupted, type Outcome, transact } from "../../kit/storage/transaction.ts";
import type { Workspace } from "../ledger.ts";
import { commitOf, gitIn, gitOver, joinFields, linesOf, MODES, quotePath, withScratchIndex } from "./git.ts";
import { editOf, type MergePlan, planMerge, type Step, whereKept } from "./merge-plan.ts";
import { besideWorkspace, readVersioned, writeVersioned } from "./notes.ts";

/** The last edit of a merge puts this beside the workspace, so it tells that the merge is done, whoever finished it. */
const RECEIPT = "merged.json";

export interface MergePreview {
  /** Absolute. */
  files: string[];
  diff: string;
}

export interface MergeOptions {
  journals: string;
  /** Throws to refuse. */
  approve(preview: MergePreview): Promise<void>;
  /** Folders that stay although the merge empties them. */
  keptFolders?: string[];
}

export interface Merged {
  /** The workspace's base before the merge, and from now on. */
  from: string;
  base: string;
  files: string[];
  /** Changes on the branch that were not made, as words for the user. */
  skipped: string[];
  /** The ref with the user's files as they were, if any was replaced or removed. */
  backup?: string;
  /** After a merge that was cut off: files that somebody has changed since it began. */
  doubtful?: string[];
}

interface Receipt extends Merged {
  /** For each of the files, its identity once merged; null if it is removed. */
  identities: (string | null)[];
}

/** The caller records the new base. */
export async function mergeBack(workspace: Workspace, options: MergeOptions): Promise<Merged> {
  const plan = await planMerge(workspace);
  const { root, steps, skipped, diff } = plan;
  const files = steps.map(({ route }) => route);
  const merged: Merged = { from: workspace.base ?? "", base: plan.tip, files, skipped };
  if (steps.length === 0) return merged;
  await options.approve({ files: steps.map(({ path }) => path), diff });

  const prepare = async (stage: string): Promise<Edit[]> => {
    await writeNewFiles(plan, stage);
    merged.backup = await backUp(workspace, plan);
    const edits = steps.map((step) => editOf(step, stage));
    return [...edits, await draftReceipt(workspace, merged, edits)];
  };
  const { journals, keptFolders } = options;
  const outcome = await transact({ label: "merge", root, journals, keptFolders, prepare }).catch((error: unknown) => {
    throw new Error(`${errorMessage(error)} ${whereKept(workspace)}`, { cause: error });
  });
  return withoutLeft(merged, root, outcome);
}

/** Finishes what a kill or a full disk cut off. `merged` is this workspace's merge, if its row does not know of it. */
export async function recoverMerge(
  workspace: Workspace,
  journals: string,
): Promise<{ outcomes: Outcome[]; merged?: Merged }> {
  const root = disk.real(workspace.repository);
  const outcomes = await finishInterrupted(journals, root);
  const receipt = readVersioned<Receipt>(`${workspace.path}.rig/${RECEIPT}`);
  if (!receipt || receipt.from !== workspace.base) return { outcomes };
  return { outcomes, merged: await inSlices(checked(receipt, root)) };
}

function withoutLeft(merged: Merged, root: string, { left }: Outcome): Merged {
  const named = [...left].map(([path, why]) => `${relative(root, path)} (it ${why})`);
  const files = merged.files.filter((route) => !left.has(join(root, route)));
  return { ...merged, files, skipped: [...merged.skipped, ...named] };
}

/** A file that is not as the merge wrote it was left alone, or has been changed since. */
function* checked({ identities, ...merged }: Receipt, root: string): Work<Merged> {
  const files: string[] = [];
  const doubtful: string[] = [];
  for (const [position, route] of merged.files.entries()) {
    yield;
    const wanted = identities[position] ?? undefined;
    const found = identityOf(join(root, route));
    const isAsMerged = found === wanted || (found === "folder" && wanted === undefined);
    if (isAsMerged) files.push(route);
    else doubtful.push(route);
  }
  return { ...merged, files, doubtful };
}

async function draftReceipt(workspace: Workspace, merged: Merged, edits: Edit[]): Promise<Edit> {
  const receipt: Receipt = { ...merged, identities: await inSlices(identitiesAfter(edits)) };
  const path = besideWorkspace(workspace, RECEIPT);
  const source = `${path}.new`;
  await writeVersioned(source, receipt);
  return { action: "put", path, source, expected: identityOf(path) };
}

/** A rename keeps a file's identity. */
function* identitiesAfter(edits: Edit[]): Work<Receipt["identities"]> {
  const identities: Receipt["identities"] = [];
  for (const edit of edits) {
    yield;
    identities.push(edit.action === "put" ? (identityOf(edit.source) ?? null) : null);
  }
  return identities;
}

/** With the stage as its working tree, git takes line endings and LFS from the merged attributes. */
async function writeNewFiles({ root, merged, steps }: MergePlan, stage: string): Promise<void> {
  const written = steps.filter(({ newMode }) => newMode !== MODES.absent);
  await withScratchIndex(async (index) => {
    const git = await gitOver(root, stage, index);
    await git.line("read-tree", "--no-sparse-checkout", merged);
    await git.output(["checkout-index", "-z", "--stdin"], { input: joinFields(written.map(({ route }) => route)) });
  });
  for (const step of written) {
    const permissions = permissionsAfter(step);
    if (permissions !== undefined) await chmod(join(stage, step.route), permissions);
  }
}

/** git knows only whether a file is executable, and would open a private one to everybody. */
function permissionsAfter({ permissions, oldMode, newMode }: Step): number | undefined {
  if (permissions === undefined || newMode === MODES.link) return undefined;
  if (oldMode === newMode) return permissions;
  const wherePermittedToRead = (permissions & 0o444) >> 2;
  return newMode === MODES.executable ? permissions | wherePermittedToRead : permissions & ~0o111;
}

/** Commits the files that will be replaced or removed, byte for byte. An earlier merge's copy is its parent. */
async function backUp({ id }: Workspace, { root, steps }: MergePlan): Promise<string | undefined> {
  const lost = steps.filter(({ expected }) => expected !== undefined);
  if (lost.length === 0) return undefined;
  const files = lost.filter(({ permissions }) => permissions !== undefined);
  const links = lost.filter(({ permissions }) => permissions === undefined);
  const ref = `refs/rig/before/${id}`;
  await withScratchIndex(async (index) => {
    const git = gitIn(root, { GIT_INDEX_FILE: index });
    const paths = files.map(({ path }) => `${quotePath(path)}\n`).join("");
    const ids = linesOf(await git.output(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input: paths }));
    const entries = [
      ...files.map(({ oldMode, route }, position) => `${oldMode} ${ids[position]}\t${route}`),
      ...links.map(({ oldMode, oldId, route }) => `${oldMode} ${oldId}\t${route}`),
    ];
    await git.output(["update-index", "-z", "--index-info"], { input: joinFields(entries) });
    const earlier = await commitOf(git, ref);
    const parent = earlier ? ["-p", earlier] : [];
    const tree = await git.line("write-tree");
    await git.line("update-ref", ref, await git.line("commit-tree", ...parent, "-m", "Files before the merge", tree));
  });
  return ref;
}
