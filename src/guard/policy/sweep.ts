// Outside the sandbox nothing is hidden, so a command that goes through a folder is judged by what it would print.

import { resolve } from "node:path/posix";
import type { Sweep } from "../../kit/process/shell/types.ts";
import type { Work } from "../../kit/process/slices.ts";
import { holds } from "./machine.ts";
import { isCredential, judgePath } from "./paths.ts";
import { type Certainty, weakest } from "./sweep/certainty.ts";
import { Contents } from "./sweep/contents.ts";
import { Filter, type Start } from "./sweep/filter.ts";
import { mayBeRevision, type Reach, reachOf } from "./sweep/pathspecs.ts";
import { repositoryAround, TrackedFiles } from "./sweep/repository.ts";
import { type Found, MAX_ENTRIES, walk } from "./sweep/walk.ts";
import { ask, type Objection, type Situation, singlesOut } from "./types.ts";

const MAX_NAMED = 3;

export function* judgeSweep(start: Start, given: Sweep, situation: Situation): Work<Objection[]> {
  const { files, rules, mode, caller } = situation;
  const restricting = rules.restricting("path", "read");
  const guardsCredentials = !given.isTrackedOnly && (mode.trust !== "full" || caller.child !== undefined);
  if (files.kind(start.path) !== "folder" || (!guardsCredentials && restricting.length === 0)) return [];
  if (staysInRepository(start, given, situation)) return [];

  const folder = files.real(start.path);
  const sweep = withoutRevisions(given, folder, situation);
  const everything: Reach = { roots: [folder], takes: () => true, isGuess: false };
  const reach = sweep.pathspecs ? reachOf(sweep.pathspecs, folder, files) : everything;
  const isRestricted = (path: string): boolean => restricting.some((rule) => rule.matches(path));
  const wants = (path: string): boolean => isRestricted(path) || (guardsCredentials && isCredential(path, situation));
  const reached: Found[][] = [];
  const limits: Objection[] = [];
  for (const root of reach.roots) {
    const filter = new Filter(root, start, sweep, situation);
    const plan = { filter, maxDepth: sweep.maxDepth, wants, entersInstalled: isRestricted };
    const { found, isWhole } = yield* walk(root, plan, files);
    reached.push(found);
    if (!isWhole) limits.push(tooLarge(root));
  }
  const narrowed = { ...sweep, isGuess: sweep.isGuess || reach.isGuess };
  return [...(yield* judgeFiles(reached.flat(), folder, narrowed, reach, situation)), ...limits];
}

function* judgeFiles(
  all: Found[],
  folder: string,
  sweep: Sweep,
  reach: Reach,
  situation: Situation,
): Work<Objection[]> {
  const { files } = situation;
  const tracked = sweep.isTrackedOnly ? new TrackedFiles(repositoryAround(folder, files), files) : undefined;
  const contents = new Contents(sweep.needles, files);
  const objections: Objection[] = [];
  for (const { path, names, certainty } of all) {
    yield;
    if (!reach.takes(path)) continue;
    const inIndex = tracked ? yield* tracked.has(path) : "yes";
    const isTaken = inIndex === "no" && sweep.goesBeyondIndex ? "maybe" : inIndex;
    if (isTaken === "no") continue;
    const prints = weakest(certainty, isTaken, sweep.isGuess ? "maybe" : "yes", yield* contents.matches(path));
    // With enough to ask about, only a refusal can still change the answer.
    if (prints === "no" || (objections.length >= MAX_NAMED && prints === "maybe")) continue;
    objections.push(...objectionsTo(names[0] ?? path, prints, situation));
    if (objections.filter(({ action }) => action === "deny").length >= MAX_NAMED) break;
  }
  const refusals = objections.filter(({ action }) => action === "deny");
  return refusals.length > 0 ? refusals : objections.slice(0, MAX_NAMED);
}

/** A guess is no ground for a refusal. A child is refused credentials all the same, as nobody may allow it those. */
function objectionsTo(path: string, prints: Certainty, situation: Situation): Objection[] {
  const { caller, files } = situation;
  const isBarred = caller.child && [path, files.real(path)].some((name) => isCredential(name, situation));
  return judgePath(path, "read", "shell", situation)
    .filter(singlesOut)
    .map((objection) =>
      prints === "maybe" && objection.action === "deny" && !isBarred
        ? ask(objection.code, `possibly ${objection.reason} (the search can exclude it)`)
        : { ...objection, reason: `${objection.reason} (the search can exclude it)` },
    );
}

function staysInRepository({ cwd }: Start, { unlessInRepository }: Sweep, { files }: Situation): boolean {
  if (!unlessInRepository || cwd === undefined) return false;
  const here = files.real(cwd);
  const top = repositoryAround(here, files);
  return top !== undefined && unlessInRepository.every((path) => holds(top, resolve(here, files.spell(path))));
}

function withoutRevisions(sweep: Sweep, folder: string, { files }: Situation): Sweep {
  if (!sweep.mayNameRevision || !sweep.pathspecs) return sweep;
  const pathspecs = sweep.pathspecs.filter((word) => !mayBeRevision(word, folder, files));
  if (pathspecs.length === sweep.pathspecs.length) return sweep;
  return { ...sweep, pathspecs, goesBeyondIndex: true, isGuess: true };
}

function tooLarge(root: string): Objection {
  const count = MAX_ENTRIES.toLocaleString("en-US");
  return ask("limit", `goes through over ${count} files in ${root}, too many to check for credentials`);
}
