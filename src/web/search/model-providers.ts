// Searches that a model makes with its vendor's own search tool. Pi sends the request, with the user's login.
import { isRecord } from "../../kit/output/text.ts";
import { readPrompt } from "../../kit/storage/paths.ts";
import { recordsIn, stringIn } from "../http/service.ts";
import { type Hit, type Provider, type Query, withSites } from "./provider.ts";

const REDIRECT = "/grounding-api-redirect/";
const NOT_SEARCHED = "answered without searching. Reword the query.";

function promptFor(query: Query): string {
  const age = query.recency ? `the last ${query.recency}` : "any time";
  return readPrompt("web/search", { count: `${query.count}`, age, query: withSites(query) });
}

function field(value: unknown, ...route: string[]): unknown {
  return route.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}

export const gemini: Provider = {
  name: "Gemini",
  isModel: true,
  async *pages(query, { askModel, targetOf }) {
    const events = await askModel(promptFor(query), (payload) => ({
      ...payload,
      config: { ...(isRecord(payload.config) ? payload.config : {}), tools: [{ googleSearch: {} }] },
    }));
    const grounds = events.flatMap((event) => recordsIn(event.candidates)).map((one) => one.groundingMetadata);
    if (!grounds.some((one) => field(one, "webSearchQueries") ?? field(one, "groundingChunks"))) {
      throw new Error(NOT_SEARCHED);
    }
    const supports = grounds.flatMap((one) => recordsIn(field(one, "groundingSupports")));
    const chunks = grounds.flatMap((one) => recordsIn(field(one, "groundingChunks")));
    const hits: Hit[] = [];
    for (const [index, { web }] of chunks.slice(0, 2 * query.count).entries()) {
      const claims = supports.filter(({ groundingChunkIndices }) => [groundingChunkIndices].flat().includes(index));
      const snippet = claims.map((claim) => stringIn(field(claim, "segment", "text"))).join(" ");
      const link = stringIn(field(web, "uri"));
      // Google's own link hides the site, and expires.
      const url = link.includes(REDIRECT) ? await targetOf(link) : link;
      hits.push({ title: stringIn(field(web, "title")), url, snippet });
    }
    yield hits;
  },
};

export const openai: Provider = {
  name: "OpenAI",
  isModel: true,
  async *pages(query, { askModel }) {
    const filters = query.include.length > 0 ? { allowed_domains: query.include } : undefined;
    const events = await askModel(promptFor(query), (payload) => ({
      ...payload,
      tools: [{ type: "web_search", filters }],
      tool_choice: "required",
      include: ["web_search_call.action.sources"],
    }));
    const items = recordsIn(events.filter(({ type }) => type === "response.output_item.done").map(({ item }) => item));
    const searches = items.filter(({ type, status }) => type === "web_search_call" && status !== "failed");
    if (searches.length === 0) throw new Error(NOT_SEARCHED);
    const cited = items.flatMap(({ content }) => recordsIn(content)).flatMap(citationsIn);
    const consulted = searches.flatMap(({ action }) => recordsIn(field(action, "sources")));
    yield [...cited, ...consulted.map(({ url }) => ({ title: "", url: stringIn(url), snippet: "" }))];
  },
};

/** A citation's snippet is the line that it ends. */
function citationsIn({ text, annotations }: Record<string, unknown>): Hit[] {
  return recordsIn(annotations)
    .filter(({ type }) => type === "url_citation")
    .map(({ title, url, start_index }) => {
      const before = stringIn(text).slice(0, Number(start_index));
      const snippet = before.slice(before.lastIndexOf("\n") + 1).replace(/^\s*([-*]|\d+\.) /, "");
      return { title: stringIn(title), url: stringIn(url), snippet };
    });
}
