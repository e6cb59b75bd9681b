// How a command that was allowed is started.
import { randomUUID } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { type ExtensionAPI, getShellConfig } from "@earendil-works/pi-coding-agent";
import type { Caller } from "../caller.ts";
import type { ShellLaunch, ShellRequest } from "../ports/guard.ts";
import type { Ports } from "../ports/index.ts";
import { shellQuote } from "../process/processes.ts";
import { isWithin, privateTempDir } from "../storage/paths.ts";

/** Linux takes 128 KB in one argument. */
const MAX_ARGUMENT_BYTES = 100_000;
/** The shell reads the whole file as it starts. */
const SCRIPT_KEPT_MS = 60_000;

const scripts = new Set<string>();

/** In the sandbox, where the mode calls for one. */
export async function shellLaunch({ guard }: Ports, command: string, request: ShellRequest): Promise<ShellLaunch> {
  const own = { ...request, env: withOwnPrograms(request.caller, request.env) };
  return guard ? guard.shell(command, own) : plainShellLaunch(command, own);
}

/** The user's own lines to run before a command: Pi's setting, then what their hooks exported. */
export function commandPrefix(pi: ExtensionAPI, { hooks }: Ports): string | undefined {
  return [pi.getSettings().shellCommandPrefix, hooks?.shellPrefix()].filter(Boolean).join("\n") || undefined;
}

/** If Pi was started in the project's Python environment, an isolated child's `pip` must be its own copy's. */
export function withOwnPrograms({ child }: Caller, env: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const { root, repository } = child ?? {};
  if (!root || !repository) return env;
  const move = (folder: string): string => {
    const own = join(root, relative(repository, folder));
    return isAbsolute(folder) && isWithin(repository, folder) && existsSync(own) ? own : folder;
  };
  const moved = ["PATH", "VIRTUAL_ENV"].flatMap((name) => {
    const value = env[name] ?? process.env[name];
    return value === undefined ? [] : [[name, value.split(delimiter).map(move).join(delimiter)]];
  });
  return { ...env, ...Object.fromEntries(moved) };
}

export function plainShellLaunch(command: string, { prefix, env }: ShellRequest, shellPath?: string): ShellLaunch {
  const args = scriptArguments(prefix ? `${prefix}\n${command}` : command);
  return { file: getShellConfig(shellPath).shell, args, env: { ...process.env, ...env }, sandboxed: false };
}

/** The arguments that make a shell run this script, which goes by way of a private file if it is long. */
function scriptArguments(script: string): string[] {
  if (Buffer.byteLength(script) <= MAX_ARGUMENT_BYTES) return ["-c", script];
  const file = join(privateTempDir("scripts"), randomUUID());
  writeFileSync(file, script, { mode: 0o600 });
  if (!process.listeners("exit").includes(removeScripts)) process.on("exit", removeScripts);
  scripts.add(file);
  setTimeout(() => removeScript(file), SCRIPT_KEPT_MS).unref();
  return ["-c", `eval "$(cat ${shellQuote(file)} || echo exit 126)"`];
}

function removeScript(file: string): void {
  scripts.delete(file);
  rmSync(file, { force: true });
}

function removeScripts(): void {
  for (const file of scripts) removeScript(file);
}
