// Takes a folder's files into an index. `git add --all` will not do: it fails on a nested repository or records it
// empty, misses files that the index marks as unchanged, and takes dependencies that nothing ignores.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Git } from "../../kit/process/git.ts";
import { inSlices, type Work } from "../../kit/process/slices.ts";
import { identityOf } from "../../kit/storage/edits.ts";
import { isDependencyFolder } from "./generated.ts";
import { changesOf, copyIndex, gitIn, joinFields, MODES, updateIndex, withScratchIndex } from "./git.ts";

const MAX_NESTING = 8;
const PLACEHOLDER = ".pi-rig-placeholder";

interface Staging {
  /** Takes the files of untracked repositories as plain files. Otherwise they are left out. */
  entersRepositories?: boolean;
  /** Folders that are left out whatever the ignore files say. */
  excluded?: string[];
  /** Files that are taken although they are ignored. */
  forced?: string[];
}

/** Runs `work` with an index of its own that holds the user's files as they are, and with that tree's id. */
export function withSnapshot<Result>(
  repository: string,
  work: (git: Git, tree: string) => Promise<Result>,
): Promise<Result> {
  return withScratchIndex(async (index) => {
    const userIndex = resolve(repository, await gitIn(repository).line("rev-parse", "--git-path", "index"));
    if (existsSync(userIndex)) await copyIndex(userIndex, index);
    const git = gitIn(repository, { GIT_INDEX_FILE: index });
    return work(git, await stageFiles(git, repository));
  });
}

/** Returns the tree's id. */
export async function stageFiles(git: Git, folder: string, staging: Staging = {}): Promise<string> {
  await clearMarks(git, folder);
  await stageTracked(git, folder);
  const untracked = await listUntracked(git, staging);
  const forced = await inSlices(filesAmong(folder, staging.forced ?? []));
  const added = await withoutDependencies(git, folder, [...untracked, ...forced], staging.excluded ?? []);
  await updateIndex(git, ["--add", "--remove", "--replace"], added);
  await stageUnfiltered(git, folder);
  return git.line("write-tree");
}

/** A file that a sparse checkout leaves out keeps its mark, or it would count as deleted. */
async function clearMarks(git: Git, folder: string): Promise<void> {
  const listing = await git.output(["ls-files", "-z", "-v"]);
  const marked = (tags: RegExp): string[] => [...listing.matchAll(tags)].map(([, route = ""]) => route);
  await updateIndex(git, ["--no-assume-unchanged"], marked(/(?:^|\0)[hs] ([^\0]*)/g));
  const present = await inSlices(filesAmong(folder, marked(/(?:^|\0)[Ss] ([^\0]*)/g)));
  await updateIndex(git, ["--no-skip-worktree"], present);
}

async function stageTracked(git: Git, folder: string): Promise<void> {
  const changes = await changesOf(git, "diff-files", "--ignore-submodules=dirty");
  const isSubmodule = ({ oldMode, newMode }: (typeof changes)[number]): boolean =>
    oldMode === MODES.submodule && newMode === MODES.submodule;
  const submodules = changes.filter(isSubmodule).map(({ route }) => route);
  const routes = changes.map(({ route }) => route);
  const present = new Set([...submodules, ...(await inSlices(filesAmong(folder, routes)))]);
  const gone = routes.filter((route) => !present.has(route));
  await updateIndex(git, ["--force-remove"], gone);
  await updateIndex(git, ["--add", "--remove", "--replace"], [...present]);
}

/** git lists a nested repository as one name with a slash, unless the index has a file in it. */
async function listUntracked(git: Git, { entersRepositories, excluded = [] }: Staging): Promise<string[]> {
  const patterns = excluded.map((route) => `--exclude=${ignorePattern(route)}`);
  const placeholders: string[] = [];
  for (let depth = 0; ; depth++) {
    const listed = await git.fields(["ls-files", "-z", "--others", "--exclude-standard", ...patterns]);
    const repositories = listed.filter((route) => route.endsWith("/"));
    if (!entersRepositories || repositories.length === 0 || depth === MAX_NESTING) {
      await updateIndex(git, ["--force-remove"], placeholders);
      return listed.filter((route) => !route.endsWith("/"));
    }
    const empty = (await git.output(["hash-object", "-w", "--stdin"], { input: "" })).trim();
    const routes = repositories.map((route) => route + PLACEHOLDER);
    const input = joinFields(routes.map((route) => `100644 ${empty}\t${route}`));
    await git.output(["update-index", "-z", "--index-info"], { input });
    placeholders.push(...routes);
  }
}

/** A folder in which the project tracks files is the project's, whatever it looks like. */
async function withoutDependencies(git: Git, folder: string, routes: string[], known: string[]): Promise<string[]> {
  const owners = await inSlices(dependencyFoldersOf(folder, routes, known));
  const candidates = [...new Set(owners.values())];
  if (candidates.length === 0) return routes;
  const tracked = await git.fields(["ls-files", "-z", "--", ...candidates.map((route) => `:(literal)${route}`)]);
  const own = new Set(candidates.filter((candidate) => tracked.some((route) => route.startsWith(`${candidate}/`))));
  return routes.filter((route) => !owners.has(route) || own.has(owners.get(route) ?? ""));
}

/** For each route that is or lies in a folder of dependencies, the outermost one. */
function* dependencyFoldersOf(folder: string, routes: string[], known: string[]): Work<Map<string, string>> {
  const answers = new Map<string, string | undefined>(known.map((route) => [route, route]));
  const ownerOf = (route: string): string | undefined => {
    if (route === ".") return undefined;
    if (!answers.has(route)) {
      const outer = ownerOf(dirname(route));
      answers.set(route, outer ?? (isDependencyFolder(join(folder, route)) ? route : undefined));
    }
    return answers.get(route);
  };
  const owners = new Map<string, string>();
  for (const route of routes) {
    yield;
    const owner = ownerOf(route);
    if (owner) owners.set(route, owner);
  }
  return owners;
}

/** No filter runs, so its files are taken byte for byte. Their stored form would be merged over the user's. */
async function stageUnfiltered(git: Git, folder: string): Promise<void> {
  const filtered = [...(await git.unfilteredFiles()).values()].flat();
  const present = await inSlices(filesAmong(folder, filtered));
  await updateIndex(git, ["--force-remove"], present);
  await updateIndex(git, ["--add"], present);
}

/** The routes that lead to a file or link, with no link on the way. */
function* filesAmong(folder: string, routes: string[]): Work<string[]> {
  const folders = new Map<string, boolean>([[".", true]]);
  const isFolder = (route: string): boolean => {
    if (!folders.has(route)) {
      folders.set(route, isFolder(dirname(route)) && identityOf(join(folder, route)) === "folder");
    }
    return folders.get(route) === true;
  };
  const files: string[] = [];
  for (const route of routes) {
    yield;
    if (!isFolder(dirname(route))) continue;
    const identity = identityOf(join(folder, route));
    if (identity !== undefined && identity !== "folder") files.push(route);
  }
  return files;
}

/** A line of an ignore file for just this path. */
export function ignorePattern(route: string): string {
  return `/${route.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`;
}
