import { clip, isRecord } from "../../kit/output/text.ts";
import { HttpStatusError } from "../content/describe.ts";
import { askService, describeStatus, jsonObject, type ServiceReply, stringIn } from "../http/service.ts";
import type { Services } from "../services.ts";
import { below } from "../url.ts";
import type { Page } from "./cache.ts";

const TIMEOUT_MS = 90_000;
/** Ways in which Jina turns an anonymous caller away; 451 is a site that it has closed to them. */
const KEY_MAY_HELP = [401, 402, 403, 429, 451];

export interface JinaRequest {
  url: URL;
  baseUrl: string;
  /** Bypass Jina's own cache. */
  refresh?: boolean;
}

/** Anonymous first, so that the key's balance is spent only when it has to be. The URL must be public. */
export async function readWithJina({ url, baseUrl, refresh }: JinaRequest, services: Services): Promise<Page> {
  const ask = (key?: string): Promise<ServiceReply> =>
    askService({
      ...services,
      url: below(baseUrl, url.href),
      method: "GET",
      headers: {
        accept: "application/json",
        ...(refresh && { "x-no-cache": "true" }),
        ...(key && { authorization: `Bearer ${key}` }),
      },
      timeoutMs: TIMEOUT_MS,
    });
  const anonymous = await ask();
  const key = KEY_MAY_HELP.includes(anonymous.status) ? process.env.JINA_API_KEY?.trim() : undefined;
  const reply = key ? await ask(key) : anonymous;
  // Whatever went wrong at Jina, the site counts as out of reach.
  if (reply.status !== 200) throw new HttpStatusError(503, explain(reply, key));

  const data = jsonObject(reply.text)?.data;
  if (!isRecord(data))
    throw new HttpStatusError(502, "Jina Reader sent something other than a page. Check readUrl.jinaUrl.");
  const title = stringIn(data.title);
  const content = stringIn(data.content);
  const warning = stringIn(data.warning);
  // Jina answers 200 whatever the site did.
  const status = /Target URL returned error (\d{3})/.exec(warning)?.[1];
  if (status) throw new HttpStatusError(Number(status), `${url.href} answered Jina Reader with HTTP ${status}.`);
  return {
    url: url.href,
    fetchedAt: new Date().toISOString(),
    source: "jina",
    notes: warning ? [`Jina Reader warns: ${clip(warning, 300)}`] : [],
    content: title && content && !content.startsWith("# ") ? `# ${title}\n\n${content}` : content,
  };
}

function explain(reply: ServiceReply, key: string | undefined): string {
  const { status, headers } = reply;
  const said = describeStatus(reply, key);
  const wait = headers["retry-after"] ? `Wait ${Number.parseInt(headers["retry-after"], 10) || 60} s` : "Wait a minute";
  if (!key && status === 429)
    return `Jina Reader's anonymous quota is used up (${said}). ${wait}, or set JINA_API_KEY.`;
  if (!key && KEY_MAY_HELP.includes(status))
    return `Jina Reader refuses this without a key (${said}). Set JINA_API_KEY.`;
  if (status === 401) return `Jina Reader rejected JINA_API_KEY as invalid (${said}). Replace the key.`;
  if (status === 402) return `JINA_API_KEY has no balance left (${said}). Top it up, or wait for the anonymous quota.`;
  if (status === 429) return `JINA_API_KEY has reached its rate limit (${said}). ${wait}.`;
  return `Jina Reader could not read the page (${said}). Try fetch.`;
}
