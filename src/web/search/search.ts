import { clip, errorMessage, oneLine } from "../../kit/output/text.ts";
import { HttpFailure, isRefusal } from "../http/failures.ts";
import { isInDomain } from "../url.ts";
import type { Account } from "./accounts.ts";
import { channelFor, type SearchServices } from "./channel.ts";
import { duckduckgo } from "./duckduckgo.ts";
import { exaMcp } from "./exa-mcp.ts";
import { brave, exa, parallel, perplexity, searxng, tavily } from "./json-providers.ts";
import { gemini, openai } from "./model-providers.ts";
import type { Hit, Provider, Query } from "./provider.ts";
import type { ProviderId } from "./settings.ts";

const PROVIDERS: Record<ProviderId, Provider> = {
  searxng,
  brave,
  exa,
  tavily,
  perplexity,
  parallel,
  gemini,
  openai,
  duckduckgo,
};
const MAX_PAGES = 3;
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
  /** What to bear in mind about the hits. */
  doubts: string[];
}

export function nameOf(account: Account): string {
  return `${providerOf(account).name}${account.isKeyless ? " (keyless)" : ""}`;
}

function providerOf({ id, isKeyless }: Account): Provider {
  return id === "exa" && isKeyless ? exaMcp : PROVIDERS[id];
}

/** Runs the queries in turn, since a burst is what gets a client blocked. */
export async function search(queries: Query[], accounts: Account[], services: SearchServices): Promise<Findings> {
  const failures = new Map<ProviderId, string>();
  const doubts = new Set<string>();
  const listed = new Set<string>();
  const answers: Answer[] = [];
  for (const query of queries) {
    let providers: string[] = [];
    const found = new Map<string, Hit>();
    for (const account of accounts.filter(({ id }) => !failures.has(id))) {
      if (account.isKeyless && providers.length > 0) break;
      const name = nameOf(account);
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
        if (providerOf(account).isModel)
          doubts.add(`Snippets from ${name} are its model's words, and dates unchecked.`);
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
  return { answers, failures: [...failures.values()], doubts: [...doubts] };
}

/** Adds to `found` as it goes, so that a later page's failure keeps the earlier ones. */
async function gather(
  found: Map<string, Hit>,
  query: Query,
  account: Account,
  services: SearchServices,
): Promise<void> {
  let pages = 0;
  for await (const hits of providerOf(account).pages(query, channelFor(account, services), account)) {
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
