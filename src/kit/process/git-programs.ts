// The settings by which git starts a program, and what takes their place when the rig runs it.
import { realpathSync } from "node:fs";
import { devNull } from "node:os";
import { attempt } from "./disk.ts";
import { findProgram } from "./processes.ts";

export const ALWAYS_OFF: readonly string[] = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "core.alternateRefsCommand=true",
  "gc.auto=0",
  "maintenance.auto=false",
  "submodule.recurse=false",
  "diff.submodule=short",
  // `git diff` rewrites the index even without optional locks.
  "diff.autoRefreshIndex=false",
  "log.showSignature=false",
  "commit.gpgSign=false",
];

const NO_DRIVERS = ["--no-ext-diff", "--no-textconv"];
/** Diff drivers have no value that means "none", so they are switched off by flags. */
export const DIFF_FLAGS: Record<string, string[]> = { diff: NO_DRIVERS, log: NO_DRIVERS, show: NO_DRIVERS };

/** For `git config --get-regexp`. */
export const PROGRAM_KEYS = String.raw`^(filter|merge|hook|lfs|credential|gpg)\.|^core\.(sshcommand|askpass)$`;

const FILTER = /^filter\.(.*)\.(clean|smudge|process)$/s;
const LFS_COMMAND = /^git[- ]lfs (clean|smudge|filter-process)( --skip)?( --)?( %f)?$/;
const PROGRAM_BY_PATH = /^(?:"(\/[^"]+)"|'(\/[^']+)'|(\/\S+))( .*)$/;
const TEXT_MERGE = "git merge-file %A %O %B";
/** The user's own settings may name these. LFS and a signature's check would start them. */
const HELPER =
  /^(credential\.(.*\.)?helper|core\.(sshcommand|askpass)|gpg\.(.*\.)?program|lfs\.customtransfer\..*\.path)$/s;
const LFS_EXTENSION = /^lfs\.extension\..*\.(clean|smudge)$/s;

interface Setting {
  isProjects: boolean;
  key: string;
  value: string;
}

export interface Disarming {
  /** As for `git -c`. */
  settings: string[];
  /** The names of the filters that these switch off. */
  filters: string[];
}

/** From the fields of `git config -z --show-scope`: a scope, then a key and its value on two lines. */
export function parseSettings(fields: readonly string[]): Setting[] {
  return fields.flatMap((scope, index) => {
    if (index % 2 === 1) return [];
    const [, key = "", value = ""] = /^([^\n]*)\n?(.*)$/s.exec(fields[index + 1] ?? "") ?? [];
    return { isProjects: scope === "local" || scope === "worktree", key, value };
  });
}

/** A filter or driver from the user's own settings is off too: `python -m strip` would load the project's code. */
export function disarm(all: readonly Setting[], keepsLfs: boolean): Disarming {
  const inForce = new Map(all.map(({ key, value }) => [key, value]));
  const overrides = new Map<string, string>();
  const filters = new Set<string>();
  for (const [key, value] of inForce) {
    const filter = FILTER.exec(key)?.[1];
    const lfs = filter !== undefined && keepsLfs ? lfsCommand(value) : undefined;
    if (lfs !== undefined && lfs !== value) overrides.set(key, lfs);
    if (filter !== undefined && value !== "" && lfs === undefined) {
      filters.add(filter);
      overrides.set(key, "").set(`filter.${filter}.required`, "false");
    }
    // An empty driver would report success and keep only our side.
    if (/^merge\..*\.driver$/s.test(key)) overrides.set(key, TEXT_MERGE);
    if (/^hook\..*\.command$/s.test(key) || LFS_EXTENSION.test(key)) overrides.set(key, "false");
  }
  for (const { key, isProjects } of all) {
    if (isProjects && HELPER.test(key)) overrides.set(key, "");
  }
  const unspellable = [...overrides.keys()].find((key) => /[=\uFFFD]/.test(key));
  if (unspellable) {
    throw new Error(
      `git was not run: its setting "${unspellable}" starts a program, and cannot be switched off. Rename it.`,
    );
  }
  return { settings: [...overrides].map(([key, value]) => `${key}=${value}`), filters: [...filters] };
}

/** A path to the `git-lfs` on PATH gives way to that name, since a link on the way could be pointed elsewhere. */
function lfsCommand(value: string): string | undefined {
  if (LFS_COMMAND.test(value)) return value;
  const [, doubleQuoted, singleQuoted, bare, rest] = PROGRAM_BY_PATH.exec(value) ?? [];
  const named = doubleQuoted ?? singleQuoted ?? bare;
  const byName = `git-lfs${rest}`;
  if (named === undefined || !LFS_COMMAND.test(byName)) return undefined;
  const installed = findProgram("git-lfs");
  const isInstalled = installed && attempt(() => realpathSync(named) === realpathSync(installed));
  return isInstalled ? byName : undefined;
}
