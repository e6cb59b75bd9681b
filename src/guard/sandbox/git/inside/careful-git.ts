// Runs git so that it does all of its work or none, although parts of the repository are read-only.
import { accessSync, constants, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { attempt, succeeds } from "../../../../kit/process/disk.ts";
import { CHECKED_VARIABLE, type Change } from "../protocol.ts";
import { withoutPlaceholder, withPatchFile } from "./amend.ts";
import { callPi } from "./call.ts";
import type { RealGit } from "./real-git.ts";
import { runWithShadowConfig } from "./shadow.ts";
import { touchedBy } from "./touched.ts";

const MAY_CHANGE_CONFIG = /^(config|branch|remote|submodule|sparse-checkout|lfs|maintenance|flow)$/;
const MAKES_BRANCH = /^(-[a-z]*[bBcCt]|--(track|create|force-create))/;
const SETS_UPSTREAM = /^(-\w*u\w*|--set-upstream|--filter=.*)$/;

export async function runCarefully(given: RealGit): Promise<number> {
  const isChecked = process.env[CHECKED_VARIABLE] !== undefined;
  delete process.env[CHECKED_VARIABLE];
  const places = given.ask("rev-parse", "--path-format=absolute", "--git-common-dir", "--show-toplevel");
  const [common, top] = places?.split("\n") ?? [];
  // With nothing writable it fails whole, and a repository that this command made has nothing read-only.
  if (!common || !top || !canWrite(common) || canWrite(join(common, "config"))) return given.run();
  if (isInstallingHusky(given, top)) return callPi({ action: "hooks" });
  if (isChecked) return runWithConfig(given, common);

  const git = withoutPlaceholder(await withPatchFile(given, makeScratch), top);
  const touched = [...new Set(touchedBy(git, top))].map((route) => join(top, route));
  const paths = [...new Set([...touched.filter((path) => !canReplace(path)), ...mountsAmong(touched, git)])];
  if (paths.length === 0) return runWithConfig(git, common);
  const argv = [process.execPath, ...process.execArgv, ...process.argv.slice(1, 4), ...git.given];
  return callPi({ action: "checkout", argv, cwd: process.cwd(), env: process.env, paths });
}

async function runWithConfig(git: RealGit, common: string): Promise<number> {
  // It changes the files first, so a no afterwards would come too late.
  const startsSparse = git.subcommand === "sparse-checkout" && /^(set|init|disable)$/.test(git.operands[0] ?? "");
  const changes: Change[] = [["extensions.worktreeconfig", ["true"]]];
  const refused = startsSparse ? await callPi({ action: "config", folder: common, changes }) : 0;
  if (refused) return refused;
  return mayChangeConfig(git) ? runWithShadowConfig(git, common) : git.run();
}

function makeScratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "git-input-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A hidden file looks writable, and `clean` names only the folder that holds one. */
function mountsAmong(paths: string[], { subcommand }: RealGit): string[] {
  if (paths.length === 0) return [];
  const table = attempt(() => readFileSync("/proc/self/mountinfo", "utf8")) ?? "";
  const unescaped = (text: string): string =>
    text.replace(/\\(\d{3})/g, (_whole, code: string) => String.fromCharCode(Number.parseInt(code, 8)));
  const mounts = table.split("\n").map((line) => unescaped(line.split(" ")[4] ?? ""));
  const named = new Set(paths);
  const isBelow = (mount: string): boolean => paths.some((path) => mount.startsWith(`${path}/`));
  return mounts.filter((mount) => named.has(mount) || (subcommand === "clean" && isBelow(mount)));
}

function mayChangeConfig(git: RealGit): boolean {
  const { subcommand, args } = git;
  if (subcommand === "worktree") return args[0] === "add";
  if (subcommand === "switch" || subcommand === "checkout") return mayMakeBranch(git);
  if (!/^(push|pull|fetch)$/.test(subcommand)) return MAY_CHANGE_CONFIG.test(subcommand);
  const setsItself = subcommand === "push" && git.ask("config", "--bool", "push.autoSetupRemote") === "true";
  return setsItself || args.some((arg) => SETS_UPSTREAM.test(arg));
}

/** A new branch can follow a remote one. It is made by a flag, or by a name that is no revision here. */
function mayMakeBranch(git: RealGit): boolean {
  const name = git.args.find((arg) => !arg.startsWith("-"));
  if (name === undefined || git.args[0] === "--") return false;
  return (
    git.args.some((arg) => MAKES_BRANCH.test(arg)) || git.ask("rev-parse", "--quiet", "--verify", name) === undefined
  );
}

/** husky gives up quietly if this call fails, but would crash the whole install on its read-only folder. */
function isInstallingHusky({ subcommand, args }: RealGit, top: string): boolean {
  const isItsCall = subcommand === "config" && args.join(" ") === "core.hooksPath .husky/_";
  return isItsCall && !canReplace(join(top, ".husky/_/h"));
}

function canReplace(path: string): boolean {
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  return canWrite(folder) && !isOnReadOnlyMount(path);
}

function canWrite(path: string): boolean {
  return succeeds(() => accessSync(path, constants.W_OK));
}

/** A file that merely lacks the permission can still be replaced. Seatbelt answers `EPERM`. */
function isOnReadOnlyMount(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch (error) {
    return error instanceof Error && "code" in error && (error.code === "EROFS" || error.code === "EPERM");
  }
}
