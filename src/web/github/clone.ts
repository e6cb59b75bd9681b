import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdtemp, rename, rm, utimes } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Output } from "../../kit/output/output.ts";
import { errorCode, plural } from "../../kit/output/text.ts";
import { Git } from "../../kit/process/git.ts";
import { findProgram } from "../../kit/process/processes.ts";
import { sizeOf, trimCache } from "../../kit/storage/cache.ts";
import { privateTempDir } from "../../kit/storage/paths.ts";
import type { FetchSettings } from "../fetch/settings.ts";
import { authorizeRead } from "../http/addresses.ts";
import { parseHttpUrl } from "../http/hops.ts";
import { megabytes } from "../http/progress.ts";
import { requireProgram } from "../programs.ts";
import type { Services } from "../services.ts";
import { below } from "../url.ts";
import { repositoryOf } from "./pages.ts";
import { renderTree } from "./tree.ts";

const PREFIX = "clone-";

interface Source {
  remote: URL;
  isGithub: boolean;
  /** From a `tree` or `blob` URL: a ref, perhaps followed by a path. */
  refAndPath?: string;
}

/** A shallow clone of the commit that the URL names now. It lies in the output folder, which the model may read. */
export async function cloneRepository(url: string, settings: FetchSettings, services: Services): Promise<Output> {
  const source = sourceOf(url, settings.githubUrl);
  const { remote } = source;
  await authorizeRead(remote, services.authorize);
  const git = gitFor(source, settings.timeoutSeconds * 1000, services.signal);
  const { ref, commit, subfolder } = await resolveRef(source, git);

  const cache = privateTempDir("output");
  const hash = createHash("sha256").update(`${remote.href} ${commit}`).digest("hex").slice(0, 12);
  const name = basename(remote.pathname, ".git")
    .replace(/[^\w.-]/g, "-")
    .slice(0, 60);
  const path = join(cache, `${PREFIX}${name}-${hash}`);
  const maxBytes = settings.cloneCacheMegabytes * 2 ** 20;
  const isNew = !existsSync(join(path, ".git", "HEAD"));
  if (isNew) await download({ remote, ref, path, maxBytes }, git, services);
  await utimes(path, new Date(), new Date());
  if (isNew) await trimCache(cache, maxBytes, PREFIX);

  const head = (await git.output(["rev-parse", "HEAD"], { cwd: path })).trim();
  const files = await git.fields(["ls-files", "-z"], { cwd: path });
  const inSubfolder = files.filter((file) => `${file}/`.startsWith(`${subfolder}/`));
  return {
    headers: {
      Path: path,
      Commit: head,
      Permalink: source.isGithub ? `${remote.href}/blob/${head}/<path>#L<line>` : undefined,
      Size: plural(files.length, "file"),
    },
    body: renderTree(inSubfolder.length > 0 ? inSubfolder : files),
    label: name,
    extension: "txt",
    untrusted: true,
  };
}

function sourceOf(text: string, githubUrl: string): Source {
  const url = parseHttpUrl(text);
  if (url.username || url.password)
    throw new Error("Leave the user name and password out; git's credential helper is used.");
  const github = repositoryOf(url, githubUrl);
  if (!github) return { remote: new URL(url.origin + url.pathname), isGithub: false };
  const refAndPath = /^(?:tree|blob|commit|releases\/tag)\/(.+)/.exec(github.rest)?.[1];
  const remote = new URL(below(githubUrl, github.repository));
  return { remote, isGithub: true, refAndPath: refAndPath && decodeURIComponent(refAndPath) };
}

function gitFor({ remote, isGithub }: Source, timeoutMs: number, signal?: AbortSignal): Git {
  requireProgram("git");
  const settings = [
    // A link in a stranger's repository must not lead to the user's files, nor a redirect past the policy.
    "core.symlinks=false",
    `http.followRedirects=${isGithub ? "initial" : "false"}`,
    ...(isGithub && findProgram("gh") ? [`credential.${remote.origin}.helper=!gh auth git-credential`] : []),
  ];
  // Outside the project, whose settings are not meant for this.
  const cwd = privateTempDir("output");
  return new Git({ cwd, settings, timeoutMs, signal, repository: "clone", withoutLfs: true });
}

/** A branch name may hold slashes, so only the remote can say where the ref ends and the path starts. */
async function resolveRef(
  { remote, refAndPath = "HEAD" }: Source,
  git: Git,
): Promise<{ ref: string; commit: string; subfolder: string }> {
  const parts = refAndPath.split("/");
  const [first = ""] = parts;
  if (/^[\da-f]{40}$/i.test(first)) return { ref: first, commit: first, subfolder: parts.slice(1).join("/") };
  const listing = await git.output([
    "ls-remote",
    ...(first === "HEAD" ? [] : ["--heads", "--tags"]),
    "--",
    remote.href,
    ...(first === "HEAD" ? [first] : []),
  ]);
  const commits = new Map(listing.split("\n").map((line) => [line.split("\t")[1], line.split("\t")[0]]));
  for (let length = parts.length; length > 0; length--) {
    const name = parts.slice(0, length).join("/");
    const ref = [name, `refs/heads/${name}`, `refs/tags/${name}`].find((full) => commits.has(full));
    if (ref) return { ref, commit: commits.get(ref) ?? "", subfolder: parts.slice(length).join("/") };
  }
  if (first === "HEAD") throw new Error(`${remote.href} has no commits on its default branch.`);
  throw new Error(`${remote.href} has no branch or tag "${first}". Name one, or a commit by its full hash.`);
}

async function download(
  { remote, ref, path, maxBytes }: { remote: URL; ref: string; path: string; maxBytes: number },
  git: Git,
  { signal: outer, progress }: Services,
): Promise<void> {
  const draft = await mkdtemp(join(privateTempDir("output"), "cloning-"));
  const overflow = new AbortController();
  const signal = AbortSignal.any([overflow.signal, ...(outer ? [outer] : [])]);
  const measure = async (): Promise<void> => {
    const size = await sizeOf(draft);
    if (size <= maxBytes) return progress?.(`Cloning: ${megabytes(size)}`);
    const limit = `${megabytes(maxBytes)} clone cache`;
    overflow.abort(
      new Error(`${remote.href} does not fit the ${limit}. Fetch single files, or raise fetch.cloneCacheMegabytes.`),
    );
  };
  const timer = setInterval(measure, 1000);
  try {
    await git.output(["init", "--quiet", "--template=", draft], { signal });
    await git.output(["fetch", "--quiet", "--depth=1", "--no-tags", "--", remote.href, ref], { cwd: draft, signal });
    await git.output(["checkout", "--quiet", "--detach", "FETCH_HEAD"], { cwd: draft, signal });
    await measure();
    signal.throwIfAborted();
    await rename(draft, path).catch((error: unknown) => {
      // Another call finished the same clone first.
      if (errorCode(error) !== "ENOTEMPTY") throw error;
    });
  } finally {
    clearInterval(timer);
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}
