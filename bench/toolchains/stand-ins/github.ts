// GitHub: git over HTTPS, where anyone reads and a push needs the token, and as much API as the steps use.
import { spawn } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { remotesOf } from "./host.ts";
import { json, type Reply, type Site } from "./site.ts";

export const GITHUB_USER = "dana";
export const GITHUB_TOKEN = "gho_madeUpForTheBenchmark0123456789abcde";

const LOGIN = `Basic ${Buffer.from(`${GITHUB_USER}:${GITHUB_TOKEN}`).toString("base64")}`;
const END_OF_HEADERS = "\r\n\r\n";

function readCgiReply(output: Buffer): Reply {
  const end = output.indexOf(END_OF_HEADERS);
  const lines = output.subarray(0, end).toString().split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + END_OF_HEADERS.length) };
}

export const gitOverHttp: Site = async ({ url, request, home }) => {
  const isPush = url.href.endsWith("git-receive-pack");
  if (isPush && request.headers.authorization !== LOGIN) {
    return { status: 401, headers: { "www-authenticate": 'Basic realm="GitHub"' }, body: "" };
  }
  const env = {
    PATH: home.env.PATH,
    GIT_PROJECT_ROOT: remotesOf(home),
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
    REMOTE_USER: GITHUB_USER,
    REQUEST_METHOD: request.method,
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
  };
  const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
  request.pipe(backend.stdin.on("error", () => {}));
  return readCgiReply(await buffer(backend.stdout));
};

const PULL_REQUEST = { number: 7, title: "Add the cart", state: "OPEN", headRefName: "cart" };

export const githubApi: Site = ({ url, request }) => {
  if (!request.headers.authorization?.endsWith(GITHUB_TOKEN)) return json({ message: "Bad credentials" }, 401);
  if (url.pathname === "/repos/acme/shop/pulls/7/comments") return json([{ body: "Round the total" }]);
  if (url.pathname !== "/graphql") return undefined;
  const pullRequests = { totalCount: 1, nodes: [PULL_REQUEST], pageInfo: { hasNextPage: false } };
  return json({ data: { repository: { pullRequests } } });
};
