import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Repository } from "./repository.ts";

const USUAL_BASES = ["refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master"];
const MAX_UNTRACKED_FILES = 200;
const MAX_UNTRACKED_BYTES = 1024 * 1024;
/** As far as git looks for a NUL before it calls a file text. */
const SNIFFED_BYTES = 8000;
const NEWLINE = 10;

/** Everything that the work tree has and the integration branch does not. */
export interface Figures {
  added: number;
  deleted: number;
  uncommitted: boolean;
  /** What it was compared with, for the doctor. */
  against: string;
}

export async function readFigures(repository: Repository, countUntracked = true): Promise<Figures> {
  const { target, against } = await comparison(repository);
  const plainly = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"];
  const summary = await repository.read("diff", "--shortstat", ...plainly, target, "--");
  const count = (word: string): number => Number(new RegExp(`(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
  const changes = await repository.changes();
  const untracked = countUntracked ? changes.filter(({ code }) => code === "??").slice(0, MAX_UNTRACKED_FILES) : [];
  let added = count("insertion");
  for (const { path } of untracked) added += await countLines(join(repository.root, path));
  return { added, deleted: count("deletion"), uncommitted: changes.length > 0, against };
}

async function comparison(repository: Repository): Promise<{ target: string; against: string }> {
  const base = await baseBranch(repository);
  // The tip would count what landed on the base since the fork as our deletions.
  const forkPoint = base && (await repository.ask("merge-base", base, "HEAD"));
  if (forkPoint) return { target: forkPoint, against: base.replace(/^refs\/\w+\//, "") };
  const hasCommits = await repository.ask("rev-parse", "--verify", "--quiet", "HEAD");
  return hasCommits ? { target: "HEAD", against: "HEAD" } : { target: "--cached", against: "an empty history" };
}

async function baseBranch(repository: Repository): Promise<string | undefined> {
  const candidates = ["refs/remotes/origin/HEAD", ...USUAL_BASES];
  // A symbolic ref whose branch is gone is not listed.
  const listing = (await repository.ask("for-each-ref", "--format=%(refname) %(symref)", ...candidates)) ?? "";
  const found = new Map(listing.split("\n").map((line) => [line.split(" ")[0], line.split(" ")[1]]));
  const name = candidates.find((candidate) => found.has(candidate));
  return found.get(name) || name;
}

/** Nothing for a binary or oversized file, a link, or one that has gone meanwhile. */
async function countLines(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => undefined);
  if (!stats?.isFile() || stats.size > MAX_UNTRACKED_BYTES) return 0;
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes?.length || bytes.subarray(0, SNIFFED_BYTES).includes(0)) return 0;
  let lines = bytes.at(-1) === NEWLINE ? 0 : 1;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) lines++;
  return lines;
}
