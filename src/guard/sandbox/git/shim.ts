// A `git` that comes first on a sandboxed command's PATH. Most calls go straight on to the real one.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { attempt } from "../../../kit/process/disk.ts";
import { findProgram, shellQuote } from "../../../kit/process/processes.ts";
import { privateTempDir, workerPath } from "../../../kit/storage/paths.ts";
import type { Situation } from "../../policy/types.ts";
import type { Variables } from "../environment.ts";
import { DESK_VARIABLE } from "./protocol.ts";

/** These neither change the config nor write the working tree. Any other word may be an alias. */
const PLAIN =
  "add|archive|blame|cat-file|check-*|clone|commit|commit-tree|count-objects|describe|diff|diff-*|for-each-ref|format-patch|fsck|gc|grep|hash-object|help|init|log|ls-*|merge-base|name-rev|notes|reflog|rev-*|shortlog|show|show-*|status|symbolic-ref|tag|update-*|var|verify-*|version|write-tree|-*";
const QUERIES =
  '*" config --get"*|*" config --list"*|*" config -l "*|*" --show-current "*|" branch "|" remote "|" remote -v "|*" remote get-url "*|*" stash list "*|*" worktree list "*';

export function gitVariables(added: NodeJS.ProcessEnv | undefined, { env }: Situation): Variables {
  const path = added?.PATH ?? env.PATH ?? "";
  const git = findProgram("git", path);
  // On a full disk git goes without its helpers, since the model needs a shell to free space.
  const folder = git && attempt(() => shimFolder(git));
  if (!folder) return {};
  return {
    PATH: `${join(folder, "bin")}${delimiter}${path}`,
    GIT_SSH_COMMAND: shellQuote(join(folder, "ssh")),
    GIT_SSH_VARIANT: "ssh",
    BASH_ENV: join(folder, "bash-env"),
    PI_RIG_BASH_ENV: added?.BASH_ENV ?? env.BASH_ENV ?? "",
  };
}

function shimFolder(git: string): string {
  const name = createHash("sha256").update([git, process.execPath, workerPath("git"), gitScript("", "")].join());
  const folder = join(privateTempDir("sandbox"), `git-${name.digest("hex").slice(0, 12)}`);
  const shim = join(folder, "bin", "git");
  const helpers = ["ssh", "ssh-keygen", "gpg"];
  if ([shim, ...[...helpers, "bash-env"].map((name) => join(folder, name))].every((path) => existsSync(path)))
    return folder;
  mkdirSync(join(folder, "bin"), { recursive: true });
  const save = (path: string, script: string): void =>
    writeFileAtomic.sync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  for (const helper of helpers) save(join(folder, helper), toWorker(helper));
  save(join(folder, "bash-env"), bashStart(join(folder, "bin")));
  save(shim, gitScript(git, folder));
  return folder;
}

/** The profile that `bash -lc` reads sets a new PATH. bash reads this after it. */
function bashStart(bin: string): string {
  return `if shopt -q login_shell; then PATH=${shellQuote(bin)}:$PATH; fi
if [ -f "\${PI_RIG_BASH_ENV-}" ]; then . "$PI_RIG_BASH_ENV"; fi`;
}

function gitScript(git: string, folder: string): string {
  const signers = { "gpg.ssh.program": "ssh-keygen", "gpg.openpgp.program": "gpg" };
  const settings = Object.entries(signers).map(([key, helper]) => `-c ${shellQuote(`${key}=${join(folder, helper)}`)}`);
  return `[ -n "$${DESK_VARIABLE}" ] || exec ${shellQuote(git)} "$@"
word=- is_value=
for word; do
  if [ -n "$is_value" ]; then is_value=; continue; fi
  case $word in -C|-c|--git-dir|--work-tree|--namespace) is_value=1 ;; -*) ;; *) break ;; esac
done
case $word in config|branch|remote|stash|worktree) case " $* " in ${QUERIES}) exec ${shellQuote(git)} "$@" ;; esac ;; esac
[ "$word" = config ] || set -- ${settings.join(" ")} "$@"
case $word in ${PLAIN}) exec ${shellQuote(git)} "$@" ;; esac
${toWorker("git", git)}`;
}

/** The project's `NODE_OPTIONS` are not for the worker, which hands them on. */
function toWorker(...args: string[]): string {
  const words = [process.execPath, "--no-warnings", workerPath("git"), ...args].map(shellQuote).join(" ");
  return `PI_RIG_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= NODE_USE_ENV_PROXY= exec ${words} "$@"`;
}
