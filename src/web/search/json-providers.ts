import { DomUtils, parseDocument } from "htmlparser2";
import { isRecord } from "../../kit/output/text.ts";
import { jsonObject, recordsIn, type ServiceReply, stringIn } from "../http/service.ts";
import type { Account } from "./accounts.ts";
import { type Hit, type Provider, type Query, rejection, withSites } from "./provider.ts";

const DAYS = { day: 1, week: 7, month: 31, year: 365 };
const BRAVE_LIMITS = { words: 50, characters: 400 };
const MAX_PERPLEXITY_DOMAINS = 20;
const JSON_HEADERS = { accept: "application/json", "content-type": "application/json" };

function hitOf({ title, url }: Record<string, unknown>, snippet: unknown, date: unknown): Hit {
  const day = /^\d{4}-\d\d-\d\d/.exec(stringIn(date))?.[0];
  return { title: stringIn(title), url: stringIn(url), snippet: stringIn(snippet), date: day };
}

function resultsOf(reply: ServiceReply, account: Account): Record<string, unknown>[] {
  const results = jsonObject(reply.text)?.results;
  if (reply.status !== 200 || !Array.isArray(results)) throw rejection(reply, account);
  return recordsIn(results);
}

const bearer = ({ key }: Account): Record<string, string> => ({ authorization: `Bearer ${key}` });
const unlessEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);

export const searxng: Provider = {
  name: "SearXNG",
  async *pages(query, { ask }, account) {
    for (let page = 1; ; page++) {
      const fields = new URLSearchParams({ q: withSites(query), format: "json", pageno: `${page}` });
      if (query.recency) fields.set("time_range", query.recency);
      const reply = await ask(`search?${fields}`);
      if (reply.status === 403) {
        throw new Error('blocked the search (HTTP 403). Add "json" to search.formats in its settings.yml.');
      }
      const results = resultsOf(reply, account);
      if (results.length === 0) {
        const failed = jsonObject(reply.text)?.unresponsive_engines;
        if (page > 1 || !Array.isArray(failed) || failed.length === 0) return;
        const reasons = failed.map((engine: unknown) => [engine].flat().join(": ")).join(", ");
        throw new Error(`found nothing while engines were blocked or down (${reasons}).`);
      }
      yield results.map((result) => hitOf(result, result.content, result.publishedDate));
    }
  },
};

export const brave: Provider = {
  name: "Brave",
  async *pages(query, { ask }, account) {
    const fields = new URLSearchParams({ q: braveQuery(query), count: `${query.count}`, text_decorations: "false" });
    if (query.recency) fields.set("freshness", `p${query.recency.charAt(0)}`);
    const headers = { accept: "application/json", "x-subscription-token": account.key };
    const reply = await ask(`res/v1/web/search?${fields}`, { headers });
    const found = jsonObject(reply.text);
    if (reply.status !== 200 || found?.type !== "search") throw rejection(reply, account);
    // With no matches there is no `web`. Descriptions are HTML.
    yield recordsIn(isRecord(found.web) && found.web.results).map((result) =>
      hitOf(result, DomUtils.textContent(parseDocument(stringIn(result.description))), result.page_age),
    );
  },
};

/** Its limits count `site:` terms too. Domains to leave out can also be dropped from the results afterwards. */
function braveQuery(query: Query): string {
  const { words, characters } = BRAVE_LIMITS;
  const fits = (text: string): boolean => text.split(" ").length <= words && text.length <= characters;
  const text = [withSites(query), withSites({ ...query, exclude: [] })].find(fits);
  if (text) return text;
  throw new Error(`takes ${words} words and ${characters} characters, domains included. Shorten the query.`);
}

function startOf(recency: Query["recency"]): string | undefined {
  return recency && new Date(Date.now() - DAYS[recency] * 86_400_000).toISOString();
}

export function exaFilters({ text, count, recency, include, exclude }: Query): object {
  return {
    query: text,
    numResults: count,
    includeDomains: unlessEmpty(include),
    excludeDomains: include.length > 0 ? undefined : unlessEmpty(exclude),
    startPublishedDate: startOf(recency),
  };
}

export function exaHit(result: Record<string, unknown>): Hit {
  return hitOf(result, [result.highlights].flat().map(stringIn).join(" ") || result.text, result.publishedDate);
}

export const exa: Provider = {
  name: "Exa",
  async *pages(query, { ask }, account) {
    const body = JSON.stringify({ ...exaFilters(query), contents: { highlights: { maxCharacters: 400 } } });
    const reply = await ask("search", { headers: { ...JSON_HEADERS, "x-api-key": account.key }, body });
    yield resultsOf(reply, account).map(exaHit);
  },
};

export const tavily: Provider = {
  name: "Tavily",
  async *pages({ text, count, recency, include, exclude }, { ask }, account) {
    const body = JSON.stringify({
      query: text,
      max_results: count,
      time_range: recency,
      include_domains: unlessEmpty(include),
      exclude_domains: unlessEmpty(exclude),
    });
    const login: Record<string, string> = account.isKeyless ? { "x-tavily-access-mode": "keyless" } : bearer(account);
    const reply = await ask("search", { headers: { ...JSON_HEADERS, ...login }, body });
    yield resultsOf(reply, account).map((result) => hitOf(result, result.content, result.published_date));
  },
};

export const perplexity: Provider = {
  name: "Perplexity",
  async *pages({ text, count, recency, include, exclude }, { ask }, account) {
    if (include.length > MAX_PERPLEXITY_DOMAINS) throw new Error(`takes at most ${MAX_PERPLEXITY_DOMAINS} domains.`);
    // One list, which either admits or leaves out.
    const domains = include.length > 0 ? include : exclude.map((domain) => `-${domain}`);
    const body = JSON.stringify({
      query: text,
      max_results: count,
      max_tokens_per_page: 256,
      search_recency_filter: recency,
      search_domain_filter: unlessEmpty(domains.slice(0, MAX_PERPLEXITY_DOMAINS)),
    });
    const reply = await ask("search", { headers: { ...JSON_HEADERS, ...bearer(account) }, body });
    yield resultsOf(reply, account).map((result) => hitOf(result, result.snippet, result.date));
  },
};

export const parallel: Provider = {
  name: "Parallel",
  async *pages({ text, count, recency, include, exclude }, { ask }, account) {
    const source_policy = {
      include_domains: unlessEmpty(include),
      exclude_domains: unlessEmpty(exclude),
      after_date: startOf(recency)?.slice(0, "yyyy-mm-dd".length),
    };
    const advanced_settings = { max_results: count, excerpt_settings: { max_chars_per_result: 1000 }, source_policy };
    const body = JSON.stringify({ objective: text, search_queries: [text], advanced_settings });
    const reply = await ask("v1/search", { headers: { ...JSON_HEADERS, "x-api-key": account.key }, body });
    yield resultsOf(reply, account).map((result) =>
      hitOf(result, [result.excerpts].flat().map(stringIn).join(" "), result.publish_date),
    );
  },
};
