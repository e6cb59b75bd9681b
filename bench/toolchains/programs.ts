// Where the real tools are, for a home that is not the user's.
import { spawnSync } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { findProgram } from "../../src/kit/process/processes.ts";
import { MANAGERS_FOLDER } from "./downloads.ts";
import type { Scenario } from "./scenario.ts";

const ALWAYS_NEEDED = ["bash", "git", "openssl", "tar"];

export const IS_ROOT = process.getuid?.() === 0;

function answerOf(program: string, ...args: string[]): string[] {
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8" });
  return status === 0 ? [stdout.trim()] : [];
}

let searchPath: string | undefined;

/** Version managers look for their programs in the home, so the folders that they lead to come first. */
export function toolPath(): string {
  searchPath ??= [
    dirname(process.execPath),
    MANAGERS_FOLDER,
    ...answerOf("rustc", "--print", "sysroot").map((folder) => join(folder, "bin")),
    ...answerOf("python3", "-c", "import sys; print(sys.executable)").map(dirname),
    ...answerOf("pg_config", "--bindir"),
    // A project must not find the rig's own development tools.
    ...(process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules")),
    "/usr/sbin",
  ].join(delimiter);
  return searchPath;
}

export function pathOf(program: string): string {
  const path = findProgram(program, toolPath());
  if (!path) throw new Error(`${program} is not installed.`);
  return path;
}

export function missingPrograms({ needs = [] }: Scenario): string[] {
  return [...ALWAYS_NEEDED, ...needs].filter((program) => !findProgram(program, toolPath()));
}
