// Whether a file is worth putting to the policy, which takes too long to load for each instruction file at a start.
import type { ForeignRule } from "../kit/ports/set-up.ts";
import { disk } from "../kit/process/disk.ts";
import { isWithin } from "../kit/storage/paths.ts";
import { isSecretPath } from "../kit/storage/secrets.ts";
import type { GuardSession } from "./proposal.ts";

const WILDCARD = /[*?[{\\]/;
const ABOUT_NO_FILE = /^(command|host|host-read|outside|env|registry|git):/;

/** It errs towards yes. */
export function mayClose({ kit, settings }: GuardSession, path: string): boolean {
  const names = [...new Set([path, disk.real(path)])];
  const hasOwnRule = [...settings.deny, ...settings.ask].some((rule) => !ABOUT_NO_FILE.test(rule));
  if (hasOwnRule || names.some((name) => isSecretPath(name))) return true;
  const foreign = kit.ports.setUp?.rules().filter(({ list, kind }) => list !== "allow" && /path|read/.test(kind));
  return foreign?.some((rule) => names.some((name) => mayMatch(rule, name))) ?? false;
}

/** The path lies below the glob's fixed folder, and holds the text between its stars. */
export function mayMatch({ pattern }: Pick<ForeignRule, "pattern">, path: string): boolean {
  const at = pattern.search(WILDCARD);
  const base = at < 0 ? pattern : pattern.slice(0, pattern.lastIndexOf("/", at)) || "/";
  const lowered = path.toLowerCase();
  if (![base, disk.real(base)].some((folder) => isWithin(folder.toLowerCase(), lowered))) return false;
  const rest = pattern.slice(base.length).toLowerCase();
  return /[[{\\]/.test(rest) || rest.split(/[*?/]/).every((text) => lowered.includes(text));
}
