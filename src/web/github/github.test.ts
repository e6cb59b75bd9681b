import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, lstatSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { lacks, serve, startPi } from "../../../test/harness/index.ts";
import { routeOf } from "../fetch/route.ts";
import { defaults } from "../fetch/settings.ts";

const issue = "https://github.com/o/r/issues/1";

test.each([
  [{ url: `${issue}#issuecomment-2` }, "github"],
  [{ url: "github.com/o/r.git" }, "github"],
  [{ url: "https://github.com/o/r/blob/main/a.ts" }, "github"],
  [{ url: "https://github.com/o/r/tree/main" }, "http"],
  [{ url: "https://github.com/topics/tides" }, "http"],
  [{ url: "https://github.com.other.test/o/r" }, "http"],
  [{ url: issue, raw: true }, "http"],
  [{ url: issue, method: "HEAD" }, "http"],
  [{ url: issue, body: "x" }, "http"],
  [{ url: issue, headers: { a: "b" } }, "http"],
  [{ url: issue, clone: true }, "git"],
  [{ url: "https://youtu.be/x" }, "yt-dlp"],
  [{ url: "clip.MP4" }, "ffmpeg"],
  [{ url: "a.test/clip.mp4" }, "http"],
])("%j goes through %s", (args, via) => {
  expect(routeOf(args, defaults).via).toBe(via);
});

// gh speaks plain HTTP to github.localhost, so a loopback proxy can stand in for the whole of GitHub.
test.skipIf(lacks("gh"))("issues, pull requests, repositories and files come through gh", async () => {
  const by = (login: string, body: string, day: number) => ({
    author: { login },
    body,
    createdAt: `2025-01-0${day}T00:00:00Z`,
  });
  const thread = {
    ...by("ann", "It floods.", 1),
    number: 1,
    title: "Late tide",
    state: "OPEN",
    comments: { nodes: [by("bo", "Here too.", 3)] },
  };
  const pullRequest = {
    ...thread,
    headRefName: "fix",
    baseRefName: "main",
    files: { nodes: [{ path: "tide.ts", additions: 2, deletions: 1 }] },
    reviews: {
      nodes: [{ author: { login: "cy" }, body: "Good.", state: "APPROVED", submittedAt: "2025-01-02T00:00:00Z" }],
    },
  };
  const proxy = await serve(async (request, response) => {
    const { hostname, pathname } = new URL(request.url ?? "");
    const json = (value: object, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    const { query = "", variables = {} } = JSON.parse((await text(request)) || "{}");
    if (hostname === "github.localhost") response.end("The web page");
    else if (pathname === "/o/r/main/open.ts") response.end("export const open = 1;");
    else if (pathname === "/repos/o/r/contents/private.ts") response.end("export const hidden = 1;");
    else if (pathname === "/repos/o/r/readme") json({ name: "README.md", content: btoa("# Read me") });
    else if (!query) json({ message: "Not Found" }, 404);
    else if (variables.number === 9)
      json({ errors: [{ type: "NOT_FOUND", message: "Could not resolve to an issue." }] });
    else if (query.includes("node(id")) json({ data: { node: { comments: thread.comments } } });
    else if (query.includes("pullRequest(")) json({ data: { repository: { pullRequest } } });
    else
      json({
        data: {
          repository: {
            name: "r",
            owner: { login: "o" },
            description: "Tides",
            hasIssuesEnabled: true,
            issue: { __typename: "Issue", ...thread },
          },
        },
      });
  });
  const { pi, home } = await startPi({
    env: { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: "127.0.0.1", GH_TOKEN: "t", GH_ENTERPRISE_TOKEN: "t" },
    settings: { fetch: { githubUrl: "http://github.localhost", githubRawUrl: "http://raw.github.localhost" } },
  });
  const fetch = async (path: string) => (await pi.tool("fetch", { url: `http://github.localhost/o/r${path}` })).text;

  expect(await fetch("/issues/1")).toMatch(
    /^Source: gh issue view 1.*# Late tide \(#1\).*It floods.*## bo commented.*Here too/s,
  );
  expect(await fetch("/pull/1")).toMatch(/fix into main.*- tide.ts \+2 -1.*## cy approved.*## bo commented/s);
  expect(await fetch("")).toMatch(/^Source: gh repo view o\/r.*# Read me/s);
  expect(await fetch("/blob/main/open.ts")).toContain("export const open");
  expect(await fetch("/blob/main/private.ts")).toMatch(/^Source: gh api.*export const hidden/s);
  expect((await home.cli(["read", "http://github.localhost/o/r/issues/1"])).stdout).toMatch(/^# Late tide/);
  expect(await fetch("/issues/9")).toMatch(/Could not resolve to an issue.*web page instead.*The web page/s);
});

test.skipIf(lacks("git"))("clone takes one commit into a bounded cache, with git", async () => {
  const site = await serve(async (request, response) => {
    const advertises = request.method === "GET";
    const args = ["upload-pack", "--stateless-rpc", ...(advertises ? ["--advertise-refs"] : []), "."];
    const reply = execFileSync("git", args, {
      cwd: home.project,
      env: home.env,
      input: await buffer(request),
      maxBuffer: 2 ** 24,
    });
    response.setHeader("content-type", `application/x-git-upload-pack-${advertises ? "advertisement" : "result"}`);
    response.end(Buffer.concat([Buffer.from(advertises ? "001e# service=git-upload-pack\n0000" : ""), reply]));
  });
  const { pi, home } = await startPi({
    settings: { fetch: { githubUrl: site, cloneCacheMegabytes: 1 } },
    files: { "src/tide.ts": "export const tide = 1;", "data.bin": randomBytes(300_000) },
  });
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: home.project, env: home.env, encoding: "utf8" }).trim();
  const commit = () => ["add .", "commit -qm Change", "rev-parse HEAD"].map((line) => git(...line.split(" "))).at(-1);
  const clone = async (path = "") => (await pi.tool("fetch", { url: `${site}/o/r${path}`, clone: true })).text;
  const pathIn = (result: string) => /^Path: (.+)/m.exec(result)?.[1] ?? result;
  git("init", "-q");
  symlinkSync("../elsewhere", home.path("link"));
  const first = commit();
  git("branch", "release/1");
  home.write("new.txt", "new");
  commit();

  const release = await clone("/tree/release/1/src");
  expect(release).toContain(`Permalink: ${site}/o/r/blob/${first}/`);
  expect(release).toMatch(/>\nsrc\/tide.ts\n</);
  expect(lstatSync(join(pathIn(release), "link")).isSymbolicLink()).toBe(false);
  expect((await pi.tool("read", { path: join(pathIn(release), "src/tide.ts") })).text).toContain("tide = 1");
  expect(pi.dialogs).toEqual([]);
  expect(pathIn(await clone(`/commit/${first}`))).toBe(pathIn(release));

  const latest = pathIn(await clone());
  expect(git("-C", latest, "rev-list", "--count", "HEAD")).toBe("1");
  expect([existsSync(join(latest, "new.txt")), existsSync(pathIn(release))]).toEqual([true, false]);
  expect(await clone("/tree/nope")).toContain('no branch or tag "nope"');
  home.write("data.bin", randomBytes(600_000));
  commit();
  expect(await clone()).toContain("does not fit the 1.0 MB clone cache");
});
