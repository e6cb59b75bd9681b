// A kept repository's branches, tags and stashes, whichever files git had them in.
import type { RepositoryState } from "./repositories.ts";
import type { Vault } from "./vault.ts";

export const STASH_LOG = "logs/refs/stash";
const VALUE = /^([0-9a-f]{40,64}|ref: \S+)$/;

/** Each holds a commit's id, or `ref: ` and another ref. HEAD is among them. A damaged one is not. */
export function refsOf(vault: Vault, { files, own }: RepositoryState): Map<string, string> {
  const refs = new Map<string, string>();
  const text = (path: string): string => (files[path] && vault.text(files[path].key)) || "";
  for (const [, id = "", name = ""] of text("packed-refs").matchAll(/^([0-9a-f]{40,64}) (\S+)$/gm)) refs.set(name, id);
  for (const path of [...Object.keys(files).filter((one) => one.startsWith("refs/")), `${own}HEAD`]) {
    const name = path === `${own}HEAD` ? "HEAD" : path;
    const value = text(path).trim();
    if (VALUE.test(value)) refs.set(name, value);
    else refs.delete(name);
  }
  return refs;
}

/** Undefined on a branch with no commit yet. */
export function commitOf(name: string, refs: ReadonlyMap<string, string>): string | undefined {
  const value = refs.get(name);
  const direct = value?.startsWith("ref: ") ? refs.get(value.slice("ref: ".length)) : value;
  return direct?.startsWith("ref: ") ? undefined : direct;
}

/** The lines of the stash list, oldest first, by the stash's commit. Each lacks the id of the one before it. */
export function stashesOf(vault: Vault, { files }: RepositoryState): Map<string, string> {
  const log = (files[STASH_LOG] && vault.text(files[STASH_LOG].key)) || "";
  return new Map([...log.matchAll(/^[0-9a-f]+ (([0-9a-f]+) .*)$/gm)].map(([, line = "", id = ""]) => [id, line]));
}

export function stashLog(stashes: ReadonlyMap<string, string>): string {
  const ids = [...stashes.keys()];
  return [...stashes].map(([id, line], index) => `${ids[index - 1] ?? "0".repeat(id.length)} ${line}\n`).join("");
}

export function withoutPackedRefs(packed: string, names: readonly string[]): string {
  // A line that starts with `^` belongs to the tag above it.
  return packed.replace(/^[0-9a-f]+ (\S+)\n(\^.*\n)?/gm, (whole, name: string) => (names.includes(name) ? "" : whole));
}

export function describeRef(name: string): string {
  return name
    .replace(/^refs\/heads\//, "branch ")
    .replace(/^refs\/tags\//, "tag ")
    .replace(/^refs\/remotes\//, "remote branch ");
}
