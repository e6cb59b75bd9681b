import type { LargeOutput } from "../../kit/output/large-output.ts";
import { errorMessage } from "../../kit/output/text.ts";
import { findProgram } from "../../kit/process/processes.ts";
import { HttpStatusError } from "../content/describe.ts";
import { fetchUrl } from "../fetch/fetch.ts";
import type { FetchSettings } from "../fetch/settings.ts";
import { authorizeRead } from "../http/addresses.ts";
import { isRefusal } from "../http/failures.ts";
import { jsonObject, recordsIn } from "../http/service.ts";
import { outputOf } from "../programs.ts";
import type { Services } from "../services.ts";
import { below } from "../url.ts";
import type { GithubPage } from "./pages.ts";
import { FIELDS, renderThread } from "./thread.ts";

/** Throws when this route fails, so that the caller can fall back to the web page. */
export async function readGithub(page: GithubPage, settings: FetchSettings, services: Services): Promise<LargeOutput> {
  const { repository } = page;
  const { host } = new URL(settings.githubUrl);
  const output = (source: string, body: string, Note?: string): LargeOutput => {
    return { headers: { Source: source, Note }, body, label: repository, untrusted: true };
  };
  if (page.kind === "file") return readFile(page, settings, services);
  if (page.kind === "repo") {
    return output(
      `gh repo view ${repository}`,
      await gh(["repo", "view", `${host}/${repository}`], settings, services),
    );
  }
  const { kind, number } = page;
  const args = [kind, "view", number, "--repo", `${host}/${repository}`, "--json", FIELDS[kind]];
  const thread = jsonObject(await gh(args, settings, services));
  if (!thread) throw new Error("gh printed something other than JSON.");
  const note =
    recordsIn(thread.reviews).length > 0
      ? `Comments on single lines are left out; gh api repos/${repository}/pulls/${number}/comments lists them.`
      : undefined;
  return output(`gh ${kind} view ${number} --repo ${repository}`, renderThread(thread), note);
}

async function readFile(
  { repository, path }: GithubPage & { kind: "file" },
  settings: FetchSettings,
  services: Services,
): Promise<LargeOutput> {
  const url = below(settings.githubRawUrl, `${repository}/${path}`);
  try {
    return await fetchUrl({ url, method: "GET", timeoutSeconds: settings.timeoutSeconds }, services);
  } catch (cause) {
    if (isRefusal(cause)) throw cause;
    // A private repository looks like a missing one.
    const mayBePrivate = cause instanceof HttpStatusError && cause.status === 404;
    if (!mayBePrivate) throw new Error(`The raw file failed: ${errorMessage(cause).split("\n")[0]}`, { cause });
  }
  const [ref = "", ...parts] = path.split("/");
  const endpoint = `repos/${repository}/contents/${parts.join("/")}?${new URLSearchParams({ ref: decodeURIComponent(ref) })}`;
  const { host } = new URL(settings.githubUrl);
  const args = ["api", endpoint, "--method", "GET", "--header", "Accept: application/vnd.github.raw"];
  const body = await gh(args, settings, services, { GH_HOST: host });
  if (body.includes("\0")) throw new Error("It is a binary file in a private repository; use clone to get it.");
  return { headers: { Source: `gh api ${endpoint}` }, body, label: repository, extension: "txt", untrusted: true };
}

async function gh(args: string[], settings: FetchSettings, services: Services, variables = {}): Promise<string> {
  const site = new URL(settings.githubUrl);
  const api = site.host === "github.com" ? new URL(`https://api.${site.host}`) : site;
  if (findProgram("gh")) await authorizeRead(api, services.authorize);
  const quiet = {
    GH_PROMPT_DISABLED: "1",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_FORCE_TTY: "",
    CLICOLOR_FORCE: "",
    GH_DEBUG: "",
  };
  const env = { ...process.env, ...quiet, ...variables };
  return outputOf("gh", args, { env, timeoutMs: settings.timeoutSeconds * 1000, signal: services.signal });
}
