// The folders that a line removes whole. What is protected inside one is a mount, which would leave it half gone.
import type { ParsedCommand, Step } from "../../kit/process/shell/types.ts";
import { departuresOf } from "./destinations.ts";
import { holds } from "./machine.ts";
import { isClosedToCommands, rootOf } from "./paths.ts";
import type { Situation } from "./types.ts";

const MAX_FOLDERS = 200;
/** These run no code of the project's, so nothing else can use what is opened for them. */
const TAME = /^(rm|rmdir|mkdir|git (worktree (remove|prune|move)|branch|clone|rm|submodule deinit))( |$)/;

export function removalsOf({ steps, unclear }: ParsedCommand, situation: Situation): string[] {
  const { files } = situation;
  const isTame = ({ changes, text }: Step): boolean => !changes || TAME.test(text);
  if (unclear.length > 0 || !steps.every(isTame)) return [];
  const root = rootOf(situation);
  const isPlain = (folder: string): boolean =>
    files.kind(folder) === "folder" && holds(root, folder) && folder !== root && !isClosedToCommands(folder, situation);
  return [...new Set(steps.flatMap(removedBy))]
    .slice(0, MAX_FOLDERS)
    .filter((folder) => isPlain(folder) && files.real(folder) === folder);
}

/** Its record in the repository goes with a worktree. */
export function dropsWorktrees({ steps, unclear }: ParsedCommand): boolean {
  const changing = steps.filter(({ changes }) => changes).map(({ text }) => text);
  const drops = changing.some((text) => text.startsWith("git worktree "));
  return drops && unclear.length === 0 && changing.every((text) => TAME.test(text));
}

function removedBy(step: Step): string[] {
  const named = step.accesses.flatMap(({ path, use }) => (path && use === "remove" ? [path] : []));
  return [...(step.text.startsWith("rm ") ? named : []), ...departuresOf(step)];
}
