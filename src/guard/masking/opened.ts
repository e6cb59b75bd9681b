// The credential files that a call shows to the model with the user's leave.
import { homedir } from "node:os";
import { type Effect, fileOf } from "../../kit/effects.ts";
import { disk } from "../../kit/process/disk.ts";
import { parseCommand } from "../../kit/process/shell/analyse.ts";
import { inSlices } from "../../kit/process/slices.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import type { GuardSession } from "../proposal.ts";
import type { KnownSecrets } from "./known.ts";

/** For a call that the guard has allowed, which it does for such a read only after a yes, by a rule or in `yolo`. */
export async function openedFiles(
  { state }: GuardSession,
  known: KnownSecrets,
  effects: readonly Effect[],
  cwd: string,
): Promise<string[]> {
  if (known.isEmpty) return [];
  const paths = await Promise.all(effects.map((effect) => pathsShown(effect, cwd)));
  const approved = [...new Set(paths.flat())].filter((path) => state.mode.trust === "full" || known.isGuarded(path));
  return approved.map((path) => disk.real(path)).filter((path) => known.isSource(path));
}

async function pathsShown(effect: Effect, cwd: string): Promise<string[]> {
  if (effect.kind === "read") return [fileOf(effect, cwd)];
  if (effect.kind !== "run") return [];
  const place = { cwd: resolvePath(effect.cwd ?? ".", cwd), home: homedir(), files: disk, env: process.env };
  const parsed = await inSlices(parseCommand(effect.command, place));
  // `cat .env` shows the file. `source .env` and `node --env-file .env` only use it.
  const readers = parsed?.steps.filter(({ changes }) => changes === undefined) ?? [];
  const reads = readers.flatMap(({ accesses }) => accesses).filter(({ use }) => use === "read");
  return reads.flatMap(({ path }) => path ?? []);
}
