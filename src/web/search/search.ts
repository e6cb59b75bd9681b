import { setTimeout as sleep } from "node:timers/promises";
import { clip, errorMessage, oneLine } from "../../kit/output/text.ts";
import type { Authorize } from "../http/client.ts";
import { HttpFailure, isRefusal } from "../http/failures.ts";
import { askService } from "../http/service.ts";
import type { Services } from "../services.ts";
import { below, isInDomain } from "../url.ts";
import { duckduckgo } from "./duckduckgo.ts";
import { brave, exa, searxng, tavily } from "./json-providers.ts";
import type { Ask, Hit, Provider, Query } from "./provider.ts";
import type { Account, ProviderId } from "./settings.ts";

export const PROVIDERS: Record<ProviderId, Provider> = { searxng, brave, exa, tavily, duckduckgo };
const MAX_PAGES = 3;
const TIMEOUT_MS = 20_000;
const LONGEST_WAIT_SECONDS = 2;
const TRACKING = /^(utm_.*|fbclid|gclid|msclkid)$/;

export interface Answer {
  query: string;
  /** Who found the hits or, with none, who said so. Empty when every provider failed. */
  providers: string[];
  hits: Hit[];
  /** How many more were found, but listed under an earlier query. */
  repeated: number;
}

export interface Findings {
  answers: Answer[];
  /** A sentence for each provider that failed. */
  failures: string[];
}

/** Runs the queries in turn, since a burst is what gets a client blocked. */
export async function search(queries: Query[], accounts: Account[], services: Services): Promise<Findings> {
  const failures = new Map<ProviderId, string>();
  const listed = new Set<string>();
  const answers: Answer[] = [];
  for (const query of queries) {
    let providers: string[] = [];
    const found = new Map<string, Hit>();
    for (const account of accounts.filter(({ id }) => !failures.has(id))) {
      const { name } = PROVIDERS[account.id];
      services.progress?.(`Asking ${name} for ${query.text}`);
      try {
        await gather(found, query, account, services);
        providers.push(name);
      } catch (error) {
        services.signal?.throwIfAborted();
        if (isRefusal(error)) throw error;
        failures.set(account.id, `${name}${error instanceof HttpFailure ? ":" : ""} ${errorMessage(error)}`);
      }
      // A throttled service can answer with an empty success, so only hits end the chain.
      if (found.size > 0) {
        providers = [name];
        break;
      }
    }
    const fresh = [...found].filter(([identity]) => !listed.has(identity));
    for (const [identity] of fresh) listed.add(identity);
    answers.push({
      query: query.text,
      providers,
      hits: fresh.map(([, hit]) => hit),
      repeated: found.size - fresh.length,
    });
  }
  return { answers, failures: [...failures.values()] };
}

/** Adds to `found` as it goes, so that a later page's failure keeps the earlier ones. */
async function gather(found: Map<string, Hit>, query: Query, account: Account, services: Services): Promise<void> {
  let pages = 0;
  for await (const hits of PROVIDERS[account.id].pages(query, askerFor(account, services), account)) {
    for (const hit of hits) {
      const url = URL.parse(hit.url);
      if (!url || !isWanted(url, query) || found.has(identityOf(url)) || found.size >= query.count) continue;
      const title = clip(oneLine(hit.title), 200);
      const snippet = clip(oneLine(hit.snippet), 400);
      found.set(identityOf(url), { ...hit, url: url.href, title: title || url.hostname, snippet });
    }
    if (found.size >= query.count || ++pages === MAX_PAGES) return;
  }
}

/** Not every engine honours a domain filter. */
function isWanted({ protocol, hostname }: URL, { include, exclude }: Query): boolean {
  const matches = (domain: string): boolean => isInDomain(hostname, domain);
  return /^https?:$/.test(protocol) && (include.length === 0 || include.some(matches)) && !exclude.some(matches);
}

/** The same for two spellings of one page. */
function identityOf(url: URL): string {
  const fields = [...url.searchParams].filter(([name]) => !TRACKING.test(name)).sort();
  return `${url.host.replace(/^www\./, "")}${url.pathname.replace(/\/$/, "")}?${new URLSearchParams(fields)}`;
}

function askerFor(account: Account, { authorize, signal }: Services): Ask {
  // A search only reads, even where its API takes a POST. No redirect is followed, so this covers no other URL.
  const asRead: Authorize | undefined = authorize && ((effect) => authorize({ ...effect, method: "GET" }));
  return async (path, request) => {
    const target = { url: below(account.url, path), method: request?.body ? "POST" : "GET", followRedirects: false };
    const send = (): ReturnType<Ask> =>
      askService({ ...request, ...target, timeoutMs: TIMEOUT_MS, signal, authorize: asRead });
    const reply = await send();
    // Brave's smallest plan allows one request a second.
    const wait = Number.parseInt(String(reply.headers["retry-after"] ?? reply.headers["x-ratelimit-reset"]), 10);
    if (reply.status !== 429 || !(wait <= LONGEST_WAIT_SECONDS)) return reply;
    await sleep(wait * 1000, undefined, { signal });
    return send();
  };
}
