import { lstatSync, mkdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join, relative, sep } from "node:path";

/** This code runs from `dist/bundle`, and in tests and scripts from `src/kit/storage`. */
const WAY_TO_ROOT = import.meta.filename.endsWith(".ts") ? "../../.." : "../..";

/** A file of this package. */
export function packagePath(...parts: string[]): string {
  return join(import.meta.dirname, WAY_TO_ROOT, ...parts);
}

/** The built form of `<name>.worker.ts`. A worker runs outside Pi and cannot import Pi's packages. */
export function workerPath(name: string): string {
  return packagePath("dist", "bundle", `${name}.worker.js`);
}

/** Prose for the model, from `prompts/<name>.md`, with each `{{key}}` filled in. */
export function readPrompt(name: string, values: Record<string, string> = {}): string {
  const template = readFileSync(packagePath("prompts", `${name}.md`), "utf8").trim();
  return template.replace(/\{\{(\w+)\}\}/g, (placeholder, key: string) => values[key] ?? placeholder);
}

/** Whether `path` is `folder` or lies below it. Symlinks are the caller's to resolve. */
export function isWithin(folder: string, path: string): boolean {
  // The usual case, without the cost of normalising both.
  if (folder !== "" && path.startsWith(folder + sep) && !path.includes("..")) return true;
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Where the rig keeps this user's temporary files. */
export function tempRoot(): string {
  return join(tmpdir(), `pi-rig-${process.getuid?.() ?? "user"}`);
}

/** Creates a folder under {@link tempRoot} that only this user can open. */
export function privateTempDir(name: string): string {
  const root = tempRoot();
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const stats = lstatSync(root);
  if (process.getuid && (!stats.isDirectory() || stats.uid !== process.getuid() || stats.mode & 0o077)) {
    throw new Error(
      `Cannot use ${root}: it is not a folder private to you. Remove it, or set TMPDIR to another folder.`,
    );
  }
  const folder = join(root, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
