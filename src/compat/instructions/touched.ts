// The paths that a call reads or writes, by any tool.
import { homedir } from "node:os";
import { type Effect, fileOf } from "../../kit/effects.ts";
import { attempt, disk } from "../../kit/process/disk.ts";
import { inSlices } from "../../kit/process/slices.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";

export const MAX_PATHS = 500;

export async function touchedBy(effects: readonly Effect[], cwd: string): Promise<string[]> {
  const paths = await Promise.all(effects.map((effect) => pathsIn(effect, cwd)));
  return [...new Set(paths.flat())].slice(0, MAX_PATHS);
}

async function pathsIn(effect: Effect, cwd: string): Promise<string[]> {
  if (effect.kind === "read" || effect.kind === "write") return [fileOf(effect, cwd)];
  if (effect.kind === "run") return inCommand(effect.command, resolvePath(effect.cwd ?? ".", cwd));
  const values = effect.kind === "unknown" ? (effect.values ?? []) : [];
  const named = values.filter(({ role }) => role === "path" || role === "folder");
  // A value can look like a `file://` URL and be none.
  const paths = named.flatMap(({ text }) => attempt(() => resolvePath(text, cwd)) ?? []);
  const commands = values.filter(({ role }) => role === "command").map(({ text }) => inCommand(text, cwd));
  return [...paths, ...(await Promise.all(commands)).flat()];
}

async function inCommand(command: string, cwd: string): Promise<string[]> {
  const { parseCommand } = await import("../../kit/process/shell/analyse.ts");
  const parsed = await inSlices(parseCommand(command, { cwd, home: homedir(), files: disk, env: process.env }));
  const accesses = (parsed?.steps ?? []).flatMap((step) => step.accesses).slice(0, MAX_PATHS);
  // Any word of an unknown program is a mention.
  return [cwd, ...accesses.flatMap(({ path, use }) => (path && (use !== "mention" || disk.kind(path)) ? [path] : []))];
}
