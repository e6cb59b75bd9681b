// What a step leaves behind: the files of the home, and what git says of each repository.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { type Dirent, existsSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { Home } from "../../test/harness/home.ts";
import { remotesOf } from "./stand-ins/host.ts";
import { PI_FOLDER } from "./workplace.ts";

/** Facts by name, such as a file's path. */
export type State = Map<string, string>;

/** In the home: what tools keep for themselves and make again when it is gone. */
const CACHES = new Set([
  PI_FOLDER,
  ".cache",
  ".cargo",
  ".config/chromium",
  ".config/chromium-headless",
  ".config/go",
  ".local/share/pki",
  ".local/share/pnpm",
  ".local/state",
  ".m2",
  ".npm",
  ".pki",
  ".yarn",
  ".yarnrc",
  "go",
]);
/** These hold times or random names, so it only counts that they exist. */
const UNSTABLE = [
  /\/__pycache__$/,
  /\/node_modules\/\.(modules\.yaml|pnpm-workspace-state.*|vite)$/,
  /\/target\/(\.rustc_info\.json|\w+\/(\.fingerprint|deps|incremental))$/,
  /\/\.pgdata$/,
];
/** In a git folder, the files that git's answers below do not cover. */
const GIT_FILES = /^(hooks|info)(\/|$)|\.lock$|^(MERGE_HEAD|CHERRY_PICK_HEAD|rebase-merge|rebase-apply)$/;

const OF_REMOTE = {
  refs: ["for-each-ref", "--format=%(refname) %(objectname:short) %(upstream)"],
};
const OF_CHECKOUT = {
  ...OF_REMOTE,
  log: ["log", "--all", "--format=%h signature:%G? %an: %s"],
  status: ["status", "--porcelain=v2", "--branch", "--show-stash"],
  config: ["config", "--local", "--list"],
};
/** Up to this size a text is kept whole, so that a difference can be read. */
const READABLE_BYTES = 1000;

function describeFile(path: string): string {
  const bytes = readFileSync(path);
  const kind = statSync(path).mode & 0o100 ? "program" : "file";
  const isReadable = bytes.length <= READABLE_BYTES && !bytes.includes(0);
  return `${kind}\n${isReadable ? bytes : createHash("sha1").update(bytes).digest("hex")}`;
}

function describe(entry: Dirent, path: string): string {
  if (entry.isSymbolicLink()) return `link to ${readlinkSync(path)}`;
  if (entry.isFile()) return describeFile(path);
  return entry.isDirectory() ? "folder" : "special file";
}

/** Adds the files, and returns the folders that are checkouts. */
function addFiles(state: State, top: string, folder = top): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    const route = relative(top, path);
    const [, inGitFolder] = route.split("/.git/");
    if (CACHES.has(route) || (inGitFolder && !GIT_FILES.test(inGitFolder))) return [];
    const isUnstable = UNSTABLE.some((pattern) => pattern.test(route));
    state.set(`~/${route}`, isUnstable ? "present" : describe(entry, path));
    const below = entry.isDirectory() && !isUnstable ? addFiles(state, top, path) : [];
    return entry.name === ".git" ? [folder] : below;
  });
}

function askGit(home: Home, folder: string, args: string[]): Promise<string> {
  // Looking must not refresh the index.
  const options = { cwd: folder, env: { ...home.env, GIT_OPTIONAL_LOCKS: "0" } };
  return new Promise((answer) => execFile("git", args, options, (_error, out, errors) => answer(out + errors)));
}

async function addRepository(state: State, home: Home, folder: string, queries: Record<string, string[]>) {
  const answers = Object.entries(queries).map(async ([name, args]) => {
    const lines = (await askGit(home, folder, args)).trim().split("\n");
    state.set(`git ${name} in ${relative(home.root, folder)}`, lines.sort().join("\n"));
  });
  await Promise.all(answers);
}

export async function stateOf(home: Home): Promise<State> {
  const state: State = new Map();
  const checkouts = addFiles(state, home.home);
  const owner = join(remotesOf(home), "acme");
  const remotes = existsSync(owner) ? readdirSync(owner) : [];
  await Promise.all([
    ...checkouts.map((folder) => addRepository(state, home, folder, OF_CHECKOUT)),
    ...remotes.map((name) => addRepository(state, home, join(owner, name), OF_REMOTE)),
  ]);
  return state;
}
