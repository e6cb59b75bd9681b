// Changing many of a project's files as one step. All new content is written aside first, so a full disk or a kill
// up to then changes nothing. After that only renames are left, and a journal lets the next Pi finish them.
import { randomBytes } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { errorCode, errorMessage } from "../output/text.ts";
import { attempt } from "../process/disk.ts";
import { isAnotherLiveProcess } from "../process/processes.ts";
import { inSlices, type Work } from "../process/slices.ts";
import { type Edit, identityOf, obstacleTo } from "./edits.ts";
import { isWithin } from "./paths.ts";

/** How the name of the folder for new content starts. It lies in the project, since a rename cannot change disk. */
export const STAGE_PREFIX = ".pi-rig-stage-";

export interface Transaction {
  /** What the user asked for, such as `rewind`. */
  label: string;
  root: string;
  /** Where journals are kept, outside the project. */
  journals: string;
  /** Folders that stay although they become empty, beside the root. */
  keptFolders?: string[];
  /** Puts the new content into `stage`. The caller has a copy of everything that an edit replaces or removes. */
  prepare(stage: string): Promise<Edit[]>;
  /** Runs when nothing can be refused any more, just before the first file changes. */
  onCommit?(): void;
}

export interface Outcome {
  label: string;
  /** The paths that were left as they are, each with the reason. */
  left: Map<string, string>;
}

/** The file `<id>.json`. Without `edits`, nothing in the project has changed yet. */
interface Journal extends Pick<Transaction, "label" | "root" | "keptFolders"> {
  version: 1;
  pid: number;
  stage: string;
  edits?: Edit[];
}

/** The journals of this process's own transactions that are under way. */
const running = new Set<string>();

/** Throws only while nothing has changed, or if it is cut off and can be finished. */
export async function transact(transaction: Transaction): Promise<Outcome> {
  const { label, root, journals, keptFolders } = transaction;
  const id = randomBytes(6).toString("hex");
  const file = join(journals, `${id}.json`);
  const journal: Journal = {
    version: 1,
    pid: process.pid,
    label,
    root,
    keptFolders,
    stage: join(root, STAGE_PREFIX + id),
  };
  running.add(file);
  try {
    await begin(transaction, file, journal);
    return await finish(file, journal);
  } finally {
    running.delete(file);
  }
}

async function begin(transaction: Transaction, file: string, journal: Journal): Promise<void> {
  try {
    mkdirSync(transaction.journals, { recursive: true, mode: 0o700 });
    writeJournal(file, journal);
    mkdirSync(join(journal.stage, "new"), { recursive: true, mode: 0o700 });
    writeFileSync(join(journal.stage, ".gitignore"), "*\n");
    journal.edits = await transaction.prepare(join(journal.stage, "new"));
    const problem = await inSlices(firstProblem(journal.edits));
    if (problem) throw new Error(problem);
    transaction.onCommit?.();
    writeJournal(file, journal);
  } catch (error) {
    await discard(file, journal);
    const cause = errorMessage(error).replace(/\.$/, "");
    throw new Error(`The ${journal.label} was not done, and nothing was changed: ${cause}.`, { cause: error });
  }
}

function* firstProblem(edits: Edit[]): Work<string | undefined> {
  const removed = new Set(edits.filter(({ action }) => action === "remove").map(({ path }) => path));
  for (const edit of edits) {
    yield;
    const obstacle = obstacleTo(edit, removed);
    if (obstacle) return `${edit.path} ${obstacle}`;
  }
  return undefined;
}

/** Finishes or clears away what a Pi that was killed left under way in or around `folder`. */
export async function finishInterrupted(journals: string, folder: string): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const names = existsSync(journals) ? readdirSync(journals) : [];
  for (const file of names.filter((name) => name.endsWith(".json")).map((name) => join(journals, name))) {
    const journal = readJournal(file);
    if (!journal || running.has(file) || isAnotherLiveProcess(journal.pid)) continue;
    if (!isWithin(journal.root, folder) && !isWithin(folder, journal.root)) continue;
    running.add(file);
    try {
      if (journal.edits) outcomes.push(await finish(file, journal));
      else await discard(file, journal);
    } finally {
      running.delete(file);
    }
  }
  return outcomes;
}

/** For the user, about a transaction that {@link finishInterrupted} finished. */
export function describeFinished({ label, left }: Outcome): string {
  const named = [...left].slice(0, 5).map(([path, why]) => ` Left alone: ${path} ${why}.`);
  return `A ${label} that was cut off has now been finished.${named.join("")}`;
}

async function finish(file: string, journal: Journal): Promise<Outcome> {
  const left = await inSlices(carryOut(journal));
  await discard(file, journal);
  return { label: journal.label, left };
}

/** Each step can be repeated. Removals go first, since a file may take a folder's place or the reverse. */
function* carryOut({ edits = [], root, keptFolders = [], label }: Journal): Work<Map<string, string>> {
  const left = new Map<string, string>();
  const { removals = [], others = [] } = Object.groupBy(edits, ({ action }) =>
    action === "remove" ? "removals" : "others",
  );
  for (const edit of [...removals, ...others]) {
    yield;
    if (isDone(edit)) continue;
    const obstacle = obstacleTo(edit);
    if (obstacle) {
      left.set(edit.path, obstacle);
      continue;
    }
    try {
      apply(edit);
    } catch (error) {
      throw new Error(
        `The ${label} stopped part way: ${errorMessage(error)}. Mend that; the next ${label} or start of Pi finishes it.`,
      );
    }
  }
  const wanted = new Set([root, ...keptFolders, ...others.map(({ path }) => path)]);
  for (const { path } of removals) {
    yield;
    removeEmptied(dirname(path), wanted);
  }
  return left;
}

function isDone(edit: Edit): boolean {
  if (edit.action === "put") return identityOf(edit.source) === undefined;
  if (edit.action === "folder") return identityOf(edit.path) === "folder";
  return [undefined, "folder"].includes(identityOf(edit.path));
}

function apply(edit: Edit): void {
  const { path } = edit;
  if (edit.action === "remove") {
    rmSync(path);
  } else if (edit.action === "folder") {
    mkdirSync(path, { recursive: true });
  } else {
    mkdirSync(dirname(path), { recursive: true });
    // It holds nothing but empty folders.
    if (identityOf(path) === "folder") rmSync(path, { recursive: true });
    moveInto(edit.source, path);
  }
}

function moveInto(source: string, path: string): void {
  try {
    renameSync(source, path);
  } catch (error) {
    if (errorCode(error) !== "EXDEV") throw error;
    // Another disk is mounted inside the project.
    const beside = join(dirname(path), `${STAGE_PREFIX}file`);
    cpSync(source, beside, { verbatimSymlinks: true, preserveTimestamps: true });
    renameSync(beside, path);
    rmSync(source);
  }
}

function removeEmptied(folder: string, wanted: Set<string>): void {
  for (let path = folder; !wanted.has(path); path = dirname(path)) {
    if (identityOf(path) !== "folder" || readdirSync(path).length > 0) return;
    rmdirSync(path);
  }
}

async function discard(file: string, { stage }: Journal): Promise<void> {
  await rm(stage, { recursive: true, force: true });
  rmSync(`${file}.new`, { force: true });
  rmSync(file, { force: true });
}

function writeJournal(file: string, journal: Journal): void {
  writeFileSync(`${file}.new`, JSON.stringify(journal), { flush: true });
  renameSync(`${file}.new`, file);
}

/** One from a newer pi-rig is left to that. */
function readJournal(file: string): Journal | undefined {
  const journal = attempt((): Journal => JSON.parse(readFileSync(file, "utf8")));
  return journal?.version === 1 ? journal : undefined;
}
