// What a kept repository's files say beside its refs: the operation under way, and its other worktrees.
import type { RepositoryState } from "./repositories.ts";
import type { Vault } from "./vault.ts";

/** What each leaves in the repository while it waits for the user. The first that is found names it. */
const OPERATIONS = {
  rebase: /^rebase-(merge|apply)\//,
  merge: /^MERGE_(HEAD|MODE|AUTOSTASH)$/,
  revert: /^REVERT_HEAD$/,
  "cherry-pick": /^(CHERRY_PICK_HEAD$|sequencer\/)/,
};
const LEFT_BY_ANY = /^(MERGE_MSG|MERGE_RR|SQUASH_MSG|AUTO_MERGE|REBASE_HEAD)$/;

export interface Operation {
  name: string;
  /** From the repository's folder. */
  paths: string[];
}

export function operationIn({ files, own }: RepositoryState): Operation | undefined {
  const names = Object.keys(files).flatMap((path) => (path.startsWith(own) ? [path.slice(own.length)] : []));
  const [name] = Object.entries(OPERATIONS).find(([, pattern]) => names.some((one) => pattern.test(one))) ?? [];
  if (!name) return undefined;
  const patterns = [...Object.values(OPERATIONS), LEFT_BY_ANY];
  return { name, paths: names.filter((one) => patterns.some((pattern) => pattern.test(one))).map((one) => own + one) };
}

export function hasSameOperation(one: RepositoryState, other: RepositoryState): boolean {
  const paths = [one, other].flatMap((state) => operationIn(state)?.paths ?? []);
  return paths.every((path) => one.files[path]?.key === other.files[path]?.key);
}

export function isCheckedOutElsewhere(vault: Vault, { files, own }: RepositoryState, ref: string): boolean {
  const heads = Object.entries(files).filter(([path]) => /^(worktrees\/[^/]+\/)?HEAD$/.test(path));
  return heads.some(([path, { key }]) => path !== `${own}HEAD` && vault.text(key)?.trim() === `ref: ${ref}`);
}

/** For one of the files that a repository has for a linked worktree, that worktree's `.git`. */
export function worktreeOf(vault: Vault, { files }: RepositoryState, path: string): string | undefined {
  const folder = /^worktrees\/[^/]+\//.exec(path)?.[0];
  const key = folder && files[`${folder}gitdir`]?.key;
  return key ? vault.text(key)?.trim() : undefined;
}
