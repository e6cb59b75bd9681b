import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { lstat, readlink } from "node:fs/promises";
import { join } from "node:path";
import { Git } from "../../kit/process/git.ts";
import type { StageWork } from "./flow.ts";
import { changesFolder } from "./project.ts";

export function git({ ctx, signal }: StageWork, ...args: string[]): Promise<string> {
  return new Git({ cwd: ctx.cwd, signal }).output(args);
}

/** Files of the whole repository, relative to the project. */
export async function listFiles(scope: StageWork, ...selectors: string[]): Promise<string[]> {
  return (await git(scope, "ls-files", "-z", ...selectors, "--exclude-standard", ":/")).split("\0").filter(Boolean);
}

/**
 * A digest of the content of every file that git does not ignore. Staging and committing leave it as
 * it is, and so do the changes' own Markdown and progress notes.
 */
export async function treeDigest(scope: StageWork): Promise<string> {
  const { cwd } = scope.ctx;
  const blobs = new Map<string, string | undefined>();
  for (const row of await listFiles(scope, "--stage")) blobs.set(row.slice(row.indexOf("\t") + 1), row.split(" ")[1]);
  for (const path of await listFiles(scope, "--modified", "--others")) blobs.set(path, await blobId(join(cwd, path)));
  const notes = `${changesFolder(cwd)}/`;
  const isNote = (path: string): boolean => path.startsWith(notes) && /\.(md|txt)$/.test(path);
  const rows = [...blobs].flatMap(([path, blob]) => (blob && !isNote(path) ? [`${path}\0${blob}`] : []));
  return createHash("sha256").update(rows.sort().join("\0")).digest("hex");
}

/** The id that git would give the file; undefined if it is deleted. */
async function blobId(path: string): Promise<string | undefined> {
  const stats = await lstat(path).catch(() => undefined);
  if (!stats) return undefined;
  const hash = createHash("sha1").update(`blob ${stats.size}\0`);
  if (stats.isSymbolicLink()) hash.update(await readlink(path));
  else if (stats.isFile()) for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}
