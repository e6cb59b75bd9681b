// What a sandboxed command sees in place of the real thing.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../kit/process/disk.ts";
import { privateTempDir } from "../../kit/storage/paths.ts";

export const HIDDEN_NOTE = "# Hidden by the pi-rig sandbox";

function stored(route: string, content: string): string {
  const path = join(privateTempDir("sandbox"), route);
  if (statSync(path, { throwIfNoEntry: false })?.size) return path;
  mkdirSync(dirname(path), { recursive: true });
  // On a full disk it stays empty. That hides as well, and the model needs a shell to free space.
  attempt(() => writeFileSync(path, content));
  return path;
}

/** `.npmrc` keeps its registry settings, without which nothing installs. */
export function fileStandIn(path: string): string {
  const lines = basename(path) === ".npmrc" ? (attempt(() => readFileSync(path, "utf8")) ?? "").split("\n") : [];
  const harmless = lines.filter((line) => !/_auth|password|token|secret|^\s*key\b|\/\/[^/]*@/i.test(line));
  return storedByContent([HIDDEN_NOTE, ...harmless]);
}

/** Holds the place of a protected folder that does not exist. It ignores itself, so `git stash -u` passes it by. */
export function folderStandIn(): string {
  return dirname(stored("placeholder/.gitignore", "*\n"));
}

/** git's `info/exclude` with the hidden files added, or `git add -A` would commit their stand-ins. */
export function excludeStandIn(path: string, hidden: string[]): string {
  const patterns = hidden.map((route) => `**/${route.replace(/[*?[\\ ]/g, "\\$&")}`);
  return storedByContent([attempt(() => readFileSync(path, "utf8")) ?? "", HIDDEN_NOTE, ...patterns]);
}

function storedByContent(lines: string[]): string {
  const content = `${lines.join("\n")}\n`;
  return stored(createHash("sha256").update(content).digest("hex").slice(0, 16), content);
}
