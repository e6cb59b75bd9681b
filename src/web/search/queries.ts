import { oneLine } from "../../kit/output/text.ts";
import type { Query, Recency } from "./provider.ts";

const DEFAULT_COUNT = 8;
const MAX_COUNT = 20;
const MAX_QUERIES = 8;
// Brave's limit, the lowest.
const MAX_QUERY_CHARS = 400;

export interface SearchArgs {
  query?: string;
  queries?: string[];
  count?: number;
  recency?: Recency;
  domains?: string[];
}

export function queriesOf({ query = "", queries = [], count = 0, recency, domains = [] }: SearchArgs): Query[] {
  const texts = [...new Set([query, ...queries].map(oneLine))].filter(Boolean);
  if (texts.length === 0) throw new Error("There is nothing to search for. Give query or queries.");
  if (texts.length > MAX_QUERIES) throw new Error(`Give at most ${MAX_QUERIES} queries in one call.`);
  if (texts.some(({ length }) => length > MAX_QUERY_CHARS)) {
    throw new Error(`A query may have at most ${MAX_QUERY_CHARS} characters. Shorten it.`);
  }
  const typed = domains.map((domain) => domain.trim()).filter(Boolean);
  return texts.map((text) => ({
    text,
    count: count >= 1 ? Math.min(Math.floor(count), MAX_COUNT) : DEFAULT_COUNT,
    recency,
    include: typed.filter((domain) => !domain.startsWith("-")).map(hostOf),
    exclude: typed.filter((domain) => domain.startsWith("-")).map(hostOf),
  }));
}

function hostOf(domain: string): string {
  const host = URL.parse(`https://${domain.replace(/^-?(site:)?(https?:\/\/)?(\*?\.|www\.)?/i, "")}`)?.hostname;
  if (!host) throw new Error(`"${domain}" is not a domain. Write example.com, or -example.com to leave it out.`);
  return host;
}
