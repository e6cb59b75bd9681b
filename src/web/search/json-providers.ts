import { DomUtils, parseDocument } from "htmlparser2";
import { isRecord } from "../../kit/output/text.ts";
import { jsonObject, recordsIn, type ServiceReply, stringIn } from "../http/service.ts";
import { type Hit, type Provider, rejection, withSites } from "./provider.ts";
import type { Account } from "./settings.ts";

const DAYS = { day: 1, week: 7, month: 31, year: 365 };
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

const unlessEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);

export const searxng: Provider = {
  name: "SearXNG",
  async *pages(query, ask, account) {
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
  async *pages(query, ask, account) {
    const fields = new URLSearchParams({ q: withSites(query), count: `${query.count}`, text_decorations: "false" });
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

export const exa: Provider = {
  name: "Exa",
  async *pages({ text, count, recency, include, exclude }, ask, account) {
    const body = JSON.stringify({
      query: text,
      numResults: count,
      includeDomains: unlessEmpty(include),
      excludeDomains: include.length > 0 ? undefined : unlessEmpty(exclude),
      startPublishedDate: recency && new Date(Date.now() - DAYS[recency] * 86_400_000).toISOString(),
      contents: { highlights: { maxCharacters: 400 } },
    });
    const reply = await ask("search", { headers: { ...JSON_HEADERS, "x-api-key": account.key }, body });
    yield resultsOf(reply, account).map((result) =>
      hitOf(result, [result.highlights].flat().map(stringIn).join(" "), result.publishedDate),
    );
  },
};

export const tavily: Provider = {
  name: "Tavily",
  async *pages({ text, count, recency, include, exclude }, ask, account) {
    const body = JSON.stringify({
      query: text,
      max_results: count,
      time_range: recency,
      include_domains: unlessEmpty(include),
      exclude_domains: unlessEmpty(exclude),
    });
    const reply = await ask("search", { headers: { ...JSON_HEADERS, authorization: `Bearer ${account.key}` }, body });
    yield resultsOf(reply, account).map((result) => hitOf(result, result.content, result.published_date));
  },
};
