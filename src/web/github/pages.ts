/** `repository` is `owner/name`. A file's `path` starts with its branch, tag or commit, and is URL-encoded. */
export type GithubPage = { repository: string } & (
  | { kind: "repo" }
  | { kind: "issue" | "pr"; number: string }
  | { kind: "file"; path: string }
);

/** GitHub's own sections, whose paths look like a repository's. */
const SECTIONS =
  /^(about|apps|collections|enterprise|features|login|marketplace|orgs|resources|search|security|settings|solutions|sponsors|topics|trending|users|advisories)$/;

/** `rest` is what follows the repository in the path. */
export function repositoryOf(url: URL, githubUrl: string): { repository: string; rest: string } | undefined {
  if (url.host.replace(/^www\./, "") !== URL.parse(githubUrl)?.host) return undefined;
  const [, owner, name, rest = ""] = /^\/(\w[\w-]*)\/([\w.-]+?)(?:\.git)?(?:\/(.*?))?\/?$/.exec(url.pathname) ?? [];
  return owner && !SECTIONS.test(owner) ? { repository: `${owner}/${name}`, rest } : undefined;
}

export function githubPageOf(url: URL, githubUrl: string): GithubPage | undefined {
  const { repository, rest } = repositoryOf(url, githubUrl) ?? {};
  if (!repository) return undefined;
  if (!rest) return { repository, kind: "repo" };
  const [, section, number] = /^(issues|pull)\/(\d+)$/.exec(rest) ?? [];
  if (number) return { repository, kind: section === "pull" ? "pr" : "issue", number };
  const path = /^blob\/(.+\/.+)/.exec(rest)?.[1];
  return path ? { repository, kind: "file", path } : undefined;
}
