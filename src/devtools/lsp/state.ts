// Some servers keep their state beside their program or in the home folder, where the sandbox lets nothing write.
import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Route } from "./routes.ts";
import { traitsOf } from "./traits.ts";

export interface StateFolder {
  /** Shell words and variables that point the server at it. */
  words: string[];
  env: Record<string, string>;
  /** Makes the folder, and removes it when the signal aborts. */
  keepUntil(ended: AbortSignal): void;
}

const VARIABLE = "PI_RIG_LSP_STATE";

export function stateFolderFor(route: Route): StateFolder {
  const { state } = traitsOf(route);
  // Short, because a socket's path may be in it.
  const folder = join(tmpdir(), `rig-lsp-${randomBytes(6).toString("hex")}`);
  const isUsersOwn = (flag: string): boolean => route.command.some((word) => word.startsWith(flag));
  const flags = (state?.flags ?? []).filter((flag) => !isUsersOwn(flag));
  return {
    // Through a variable, so that the command that the user approves is the same each time.
    words: flags.map((flag, at) => `${flag}${flag.endsWith("=") ? "" : " "}"$${VARIABLE}/${at}"`),
    env: state ? { [state.variable ?? VARIABLE]: folder } : {},
    keepUntil(ended) {
      if (!state) return;
      mkdirSync(folder, { mode: 0o700 });
      // What a dying server still writes is left to the system's cleaning of temp.
      ended.addEventListener("abort", () =>
        rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {}),
      );
    },
  };
}
