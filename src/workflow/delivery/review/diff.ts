// The change under review, as one diff.
import { lstat, readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { clip, errorMessage, oneLine } from "../../../kit/output/text.ts";
import { Git } from "../../../kit/process/git.ts";
import { run, shellQuote } from "../../../kit/process/processes.ts";
import { isWithin } from "../../../kit/storage/paths.ts";
import { isSecretPath } from "../../../kit/storage/secrets.ts";
import type { StageWork } from "../flow.ts";
import { git, listFiles } from "../git.ts";

const MAX_UNTRACKED_FILES = 500;
const MAX_FILE_BYTES = 256 * 1024;
const MAX_DIFF_CHARS = 5 * 1024 * 1024;
const PLAIN = ["--no-color", "--src-prefix=a/", "--dst-prefix=b/"];
const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

export type Target = { kind: "tree" } | { kind: "base" | "commit" | "pr"; name: string };

export interface Diff {
  what: string;
  text: string;
  /** The files whose content is left out, each with the reason. */
  leftOut: string[];
}

export async function gatherDiff(scope: StageWork, target: Target): Promise<Diff> {
  const { added = "", ...diff } = await rawDiff(scope, target);
  if (diff.text.length + added.length > MAX_DIFF_CHARS)
    throw new Error("The diff is over 5 MB. Review it by parts, with --commit.");
  const root = target.kind === "pr" ? scope.ctx.cwd : (await git(scope, "rev-parse", "--show-toplevel")).trim();
  const kept: string[] = [];
  for (const section of diff.text.split(/^(?=diff --git )/m)) {
    const paths = /^diff --git "?a\/(.*?)"? "?b\/(.*?)"?$/m.exec(section)?.slice(1) ?? [];
    const why = paths.some(isSecretPath) ? "a secret file" : await refusalToRead(scope, root, paths);
    if (why) diff.leftOut.push(`${paths[1]} (${why})`);
    else kept.push(section);
  }
  return { ...diff, text: kept.join("") + added };
}

/** The rest of the repository is part of the change too, though it lies outside a project in one of its folders. */
async function refusalToRead(
  { flow, ctx, signal }: StageWork,
  root: string,
  paths: string[],
): Promise<string | undefined> {
  const project = await realpath(ctx.cwd);
  const files = [...new Set(paths)].map((path) => join(root, path)).filter((file) => isWithin(project, file));
  const effects = files.map((path) => ({ kind: "read" as const, path }));
  const verdict = await flow.host.kit.calls.authorize(effects, { tool: "workflow", caller: { cwd: ctx.cwd }, signal });
  return verdict.allowed ? undefined : verdict.reason;
}

/** `added` holds the untracked files, each of which has been checked. */
async function rawDiff(scope: StageWork, target: Target): Promise<Diff & { added?: string }> {
  if (target.kind === "pr") return pullRequest(scope, target.name);
  await git(scope, "rev-parse", "--git-dir");
  if (target.kind === "commit") {
    const commit = await resolve(scope, target.name);
    const text = await git(scope, "show", ...PLAIN, "--first-parent", "--format=medium", commit);
    return { what: `the commit ${target.name}`, text, leftOut: [] };
  }
  const from =
    target.kind === "tree"
      ? await resolve(scope, "HEAD").catch(() => EMPTY_TREE)
      : (await git(scope, "merge-base", await resolve(scope, target.name), "HEAD")).trim();
  const what =
    target.kind === "tree" ? "the uncommitted changes" : `the changes since ${target.name}, committed or not`;
  const diff: Diff = { what, ...(await trackedChanges(scope, from)) };
  const untracked = await listFiles(scope, "--others");
  if (untracked.length > MAX_UNTRACKED_FILES) {
    throw new Error(
      `There are ${untracked.length} untracked files, and a review takes ${MAX_UNTRACKED_FILES}. Add build output to .gitignore.`,
    );
  }
  const filtered = await filteredAmong(new Git({ cwd: scope.ctx.cwd, signal: scope.signal }), untracked);
  diff.leftOut.push(...filtered.values());
  let added = "";
  for (const path of untracked.filter((one) => !filtered.has(one))) {
    try {
      added += await asAdded(scope, path);
    } catch (error) {
      diff.leftOut.push(`${path} (${errorMessage(error)})`);
    }
  }
  return { ...diff, added };
}

async function trackedChanges(scope: StageWork, from: string): Promise<Omit<Diff, "what">> {
  const root = (await git(scope, "rev-parse", "--show-toplevel")).trim();
  const repository = new Git({ cwd: root, signal: scope.signal });
  const changed = await repository.fields(["diff", "-z", "--name-only", "--no-renames", from, "--"]);
  const filtered = await filteredAmong(repository, changed);
  const exclusions = [...filtered.keys()].map((path) => `:(exclude,literal)${path}`);
  const text = await repository.output(["diff", ...PLAIN, from, "--", ...exclusions]);
  return { text, leftOut: [...filtered.values()] };
}

/** Each path with its line for `leftOut`. A filter may encrypt or strip a file, so what is on disk must not be sent. */
async function filteredAmong(repository: Git, paths: readonly string[]): Promise<Map<string, string>> {
  const lines = new Map<string, string>();
  for (const [filter, files] of await repository.unfilteredFiles(paths)) {
    for (const path of files) lines.set(path, `${path} (its git filter ${filter} is not run)`);
  }
  return lines;
}

async function resolve(scope: StageWork, name: string): Promise<string> {
  const id = await git(scope, "rev-parse", "--revs-only", "--end-of-options", `${name}^{commit}`);
  const commit = /^[0-9a-f]{40,64}$/m.exec(id)?.[0];
  if (!commit) throw new Error(`"${name}" is not a commit, branch or tag here. Fetch it, or check its spelling.`);
  return commit;
}

async function asAdded({ flow, ctx, signal }: StageWork, path: string): Promise<string> {
  if (isSecretPath(path)) throw new Error("a secret file");
  const file = join(ctx.cwd, path);
  const stats = await lstat(file);
  if (!stats.isFile()) throw new Error("not a regular file");
  if (stats.size > MAX_FILE_BYTES) throw new Error("over 256 KB");
  await flow.host.kit.calls.require([{ kind: "read", path: file }], {
    tool: "workflow",
    caller: { cwd: ctx.cwd },
    signal,
  });
  const text = await readFile(file, "utf8");
  if (text.includes("\0")) throw new Error("binary");
  const lines = text.replace(/\n$/, "").split("\n");
  const head = [
    `diff --git a/${path} b/${path}`,
    "new file",
    "--- /dev/null",
    `+++ b/${path}`,
    `@@ -0,0 +1,${lines.length} @@`,
  ];
  return `${[...head, ...lines.map((line) => `+${line}`)].join("\n")}\n`;
}

async function pullRequest({ flow, ctx, signal }: StageWork, name: string): Promise<Diff> {
  const url = /^https:\/\/[\w.-]+\/[\w.-]+\/[\w.-]+\/pull\/\d+/.exec(name)?.[0];
  const number = /^#?(\d+)$/.exec(name)?.[1];
  const id = url ?? number;
  if (!id) throw new Error("--pr takes a pull request's number or its https URL.");
  const calls = [
    ["pr", "view", id, "--json", "title,body,baseRefName,headRefName"],
    ["pr", "diff", id, "--color", "never"],
  ];
  const command = calls.map((args) => ["gh", ...args].map(shellQuote).join(" ")).join(" && ");
  const request = { tool: "workflow", caller: { cwd: ctx.cwd }, signal };
  const network = { kind: "network", url: url ?? "https://github.com/", method: "GET" } as const;
  await flow.host.kit.calls.require([{ kind: "run", command }, network], request);
  let text = "";
  for (const args of calls) {
    // Outside the sandbox, which hides gh's login. Both calls only read.
    const { code, stdout, stderr } = await run("gh", args, { cwd: ctx.cwd, timeoutMs: 60_000, signal });
    if (code !== 0) throw new Error(`gh ${args[0]} ${args[1]} failed: ${clip(oneLine(stderr), 300)}`);
    text += `${stdout.trimEnd()}\n`;
  }
  return { what: `the pull request ${id}, whose files may differ from the ones on disk`, text, leftOut: [] };
}
