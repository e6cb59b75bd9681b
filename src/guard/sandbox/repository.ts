import { lstatSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt, disk } from "../../kit/process/disk.ts";
import { Git } from "../../kit/process/git.ts";

const tracked = new Map<string, boolean>();

/** The folder that holds the objects and refs of the repository around `folder`. */
export function commonGitFolder(folder: string): string | undefined {
  const entry = join(folder, ".git");
  const stats = attempt(() => lstatSync(entry, { throwIfNoEntry: false }));
  if (!stats) return dirname(folder) === folder ? undefined : commonGitFolder(dirname(folder));
  if (stats.isDirectory()) return disk.kind(join(entry, "HEAD")) && entry;
  const own = pointedTo(entry, /^gitdir: (.*)/, folder);
  if (!own) return undefined;
  // A command could have written the `.git` file, so it counts only if the repository points back.
  if (pointedTo(join(own, "gitdir"), /(.*)/, own) === entry && /\/worktrees$/.test(dirname(own))) {
    return disk.kind(join(own, "../../objects")) && resolve(own, "../..");
  }
  return pointedTo(join(own, "config"), /^\s*worktree = (.*)/m, own) === folder ? own : undefined;
}

function pointedTo(file: string, pattern: RegExp, base: string): string | undefined {
  const target = disk.kind(file) === "file" && pattern.exec(attempt(() => readFileSync(file, "utf8")) ?? "")?.[1];
  return target ? disk.real(resolve(base, target.trim())) : undefined;
}

/** What makes git run a program, in a repository's folder and those of its submodules and worktrees. */
export function gitControls(folder: string, depth = 0): string[] {
  const below = (name: string): string[] => disk.list(join(folder, name)).map((item) => join(folder, name, item));
  const modules = (path: string, level: number): string[] => {
    if (disk.kind(join(path, "HEAD"))) return gitControls(path, level);
    return level > 4 ? [] : disk.list(path).flatMap((name) => modules(join(path, name), level + 1));
  };
  return [
    ...["config", "config.worktree", "hooks"].map((name) => join(folder, name)),
    ...below("worktrees").flatMap((path) => [join(path, "commondir"), join(path, "config.worktree")]),
    ...modules(join(folder, "modules"), depth + 1),
  ];
}

/**
 * A tracked file is not hidden: git has its content anyway, and would commit the stand-in. The first
 * answer stands, so that `git add` cannot bring a file to light.
 */
export async function untracked(root: string, files: string[]): Promise<string[]> {
  const fresh = files.filter((file) => !tracked.has(file));
  if (fresh.length > 0) {
    const git = new Git({ cwd: root, timeoutMs: 5000, env: { GIT_LITERAL_PATHSPECS: "1" } });
    // Where git cannot tell, the file is hidden.
    const listed = await git.fields(["ls-files", "-z", "--recurse-submodules", "--", ...fresh]).catch(() => []);
    const known = new Set(listed.map((name) => join(root, name)));
    for (const file of fresh) if (!tracked.has(file)) tracked.set(file, known.has(file));
  }
  return files.filter((file) => !tracked.get(file));
}
