// A hook must not inherit the copy of the config: every git that it starts would take it for its own repository's.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { disk } from "../../../../kit/process/disk.ts";
import type { RealGit } from "./real-git.ts";

const WRAPPER = `#!/bin/sh
unset GIT_COMMON_DIR GIT_CONFIG_PARAMETERS
[ -z "$PI_RIG_GIT_PARAMETERS" ] || export GIT_CONFIG_PARAMETERS="$PI_RIG_GIT_PARAMETERS"
hook=$(git rev-parse --git-path "hooks/\${0##*/}")
[ ! -x "$hook" ] || exec "$hook" "$@"
`;

/** Makes them in `folder`. Returns the setting that has git call them, if there is a hook to wrap. */
export function wrapHooks(git: RealGit, folder: string): string {
  // These show the setting or install hooks, and run none.
  if (/^(config|lfs|maintenance|flow)$/.test(git.subcommand)) return "";
  const hooks = git.ask("rev-parse", "--path-format=absolute", "--git-path", "hooks") ?? "";
  const names = disk.list(hooks).filter((name) => /^[a-z-]+$/.test(name));
  if (names.length === 0) return "";
  mkdirSync(folder);
  for (const name of names) writeFileSync(join(folder, name), WRAPPER, { mode: 0o755 });
  return `'core.hooksPath'='${folder.replaceAll("'", "'\\''")}'`;
}
