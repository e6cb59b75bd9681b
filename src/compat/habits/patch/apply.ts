// Works out every file first, and then changes them in one transaction.
import { chmod, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { present, type TextResult } from "../../../kit/output/output.ts";
import { errorMessage, plural } from "../../../kit/output/text.ts";
import { disk } from "../../../kit/process/disk.ts";
import { type Edit, identityOf } from "../../../kit/storage/edits.ts";
import { withFilesQueued } from "../../../kit/storage/mutation-queue.ts";
import { resolvePath } from "../../../kit/storage/resolve-path.ts";
import { statePath } from "../../../kit/storage/store.ts";
import { transact } from "../../../kit/storage/transaction.ts";
import { filesOf, type PatchCall } from "./effects.ts";
import { applyHunks } from "./hunks.ts";
import type { FilePatch } from "./parse.ts";
import { readText } from "./text-file.ts";

interface Content {
  text: string;
  mode?: number;
}

/** What a file will hold, or undefined if it goes; and what it was when first looked at. */
type Plan = Map<string, { content: Content | undefined; expected: string | undefined }>;

export interface PatchContext {
  cwd: string;
  /** The names of the caller's tools. */
  tools: string[];
  signal: AbortSignal | undefined;
}

export async function applyPatch(call: PatchCall, { cwd, tools, signal }: PatchContext): Promise<TextResult> {
  const files = filesOf(call);
  for (const file of files) requireTool(file, tools);
  const written = files.flatMap(({ path, moveTo }) => (moveTo ? [path, moveTo] : [path]));
  const queued = written.map((path) => resolvePath(path, cwd));
  return withFilesQueued(queued, async () => {
    const plan: Plan = new Map();
    const doubts: string[] = [];
    for (const file of files) {
      const found = await planFile(file, cwd, plan).catch((error: unknown) => {
        throw new Error(
          `Nothing was changed. Cannot ${file.action.toLowerCase()} ${file.path}: ${errorMessage(error)}`,
        );
      });
      doubts.push(...found.map((doubt) => `In ${file.path}, ${doubt}.`));
    }
    signal?.throwIfAborted();
    await commit(plan, cwd);
    const headers = { Patched: plural(files.length, "file"), Note: doubts };
    return present({ headers, body: files.map(describe).join("\n"), label: "patch", extension: "txt" });
  });
}

/** A patch is no way round a role or a `--tools` that leaves these out. */
function requireTool({ action, moveTo, path }: FilePatch, tools: string[]): void {
  const needed = action === "Update" && !moveTo ? "edit" : "write";
  if (tools.includes(needed)) return;
  throw new Error(`Nothing was changed. The patch of ${path} needs the ${needed} tool, which you do not have.`);
}

/** Returns what is doubtful. */
async function planFile({ action, path, moveTo, hunks }: FilePatch, cwd: string, plan: Plan): Promise<string[]> {
  const name = nameOf(path, cwd);
  if (action === "Add") {
    create(plan, name, { text: hunks.flatMap(({ lines }) => lines.map((line) => `${line.slice(1)}\n`)).join("") });
    return [];
  }
  if (action === "Delete") {
    remove(plan, name);
    return [];
  }
  // A link stays, and what it leads to changes.
  const file = plan.has(name) ? name : disk.real(name);
  const expected = plan.has(file) ? plan.get(file)?.expected : identityOf(file);
  const before = await contentOf(file, plan);
  const { text, doubts } = applyHunks(before.text, hunks);
  if (moveTo) {
    remove(plan, name);
    create(plan, nameOf(moveTo, cwd), { ...before, text });
  } else {
    plan.set(file, { content: { ...before, text }, expected });
  }
  return doubts;
}

/** With no link on the way to it, though it may be one. */
function nameOf(path: string, cwd: string): string {
  const file = resolvePath(path, cwd);
  return join(disk.real(dirname(file)), basename(file));
}

async function contentOf(file: string, plan: Plan): Promise<Content> {
  const planned = plan.get(file);
  if (!planned) return { text: await readText(file), mode: (await stat(file)).mode };
  if (!planned.content) throw new Error("the patch has removed it before. Add it anew.");
  return planned.content;
}

function exists(plan: Plan, file: string): boolean {
  return plan.has(file) ? plan.get(file)?.content !== undefined : identityOf(file) !== undefined;
}

function create(plan: Plan, file: string, content: Content): void {
  if (exists(plan, file)) throw new Error(`${file} exists. Update it, or delete it earlier in the patch.`);
  plan.set(file, { content, expected: plan.get(file)?.expected });
}

function remove(plan: Plan, file: string): void {
  if (!exists(plan, file)) throw new Error("there is no such file. Check the path.");
  const expected = plan.has(file) ? plan.get(file)?.expected : identityOf(file);
  if (expected === "folder") throw new Error("it is a folder. Name its files.");
  plan.set(file, { content: undefined, expected });
}

async function commit(plan: Plan, cwd: string): Promise<void> {
  const prepare = async (stage: string): Promise<Edit[]> => {
    const edits: Edit[] = [];
    for (const [path, { content, expected }] of plan) {
      if (!content) {
        if (expected !== undefined) edits.push({ action: "remove", path, expected });
        continue;
      }
      const source = join(stage, `${edits.length}`);
      await writeFile(source, content.text);
      if (content.mode !== undefined) await chmod(source, content.mode);
      edits.push({ action: "put", path, source, expected });
    }
    return edits;
  };
  const keptFolders = [...plan.keys()].map((file) => dirname(file));
  const journals = statePath("journals");
  const { left } = await transact({ label: "patch", root: disk.real(cwd), journals, keptFolders, prepare });
  const missed = [...left].map(([path, why]) => `${path} ${why}`);
  if (missed.length > 0) throw new Error(`The patch was applied, except that ${missed.join("; ")}. Read that again.`);
}

function describe({ action, path, moveTo }: FilePatch): string {
  if (moveTo) return `R ${path} -> ${moveTo}`;
  return `${{ Add: "A", Update: "M", Delete: "D" }[action]} ${path}`;
}
