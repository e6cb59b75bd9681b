import type { HttpRequest } from "../http/client.ts";
import { describeStatus, type ServiceReply } from "../http/service.ts";
import type { Account } from "./accounts.ts";
import { KEY_VARIABLES } from "./settings.ts";

export type Recency = "day" | "week" | "month" | "year";

export interface Query {
  text: string;
  count: number;
  recency?: Recency;
  include: string[];
  exclude: string[];
}

export interface Hit {
  title: string;
  url: string;
  snippet: string;
  date?: string;
}

type Json = Record<string, unknown>;

export interface Channel {
  /** Sends a GET, or a POST of `body`, to a path below the provider's URL. */
  ask(path: string, request?: Pick<HttpRequest, "headers" | "body">): Promise<ServiceReply>;
  /** Where a link redirects to. */
  targetOf(url: string): Promise<string>;
  /** Resolves to the events of the reply, as the vendor's API sent them. */
  askModel(prompt: string, amend: (payload: Json) => Json): Promise<Json[]>;
}

export interface Provider {
  name: string;
  /** Its snippets are a model's words. */
  isModel?: boolean;
  /** One page of results at a time. It ends quietly only when the service said that there are no more. */
  pages(query: Query, channel: Channel, account: Account): AsyncIterable<Hit[]>;
}

/** For engines that filter by `site:` in the query. */
export function withSites({ text, include, exclude }: Query): string {
  const sites = include.map((domain) => `site:${domain}`).join(" OR ");
  return [text, sites, ...exclude.map((domain) => `-site:${domain}`)].filter(Boolean).join(" ");
}

/** Why a reply is not a page of results. */
export function rejection(reply: ServiceReply, { id, key, isKeyless }: Account): Error {
  const { status, text } = reply;
  const said = describeStatus(reply, key);
  if (key && (status === 401 || text.includes("SUBSCRIPTION_TOKEN_INVALID"))) {
    return new Error(`rejected the key (${said}). Check ${KEY_VARIABLES[id]}.`);
  }
  if (isKeyless && status >= 400 && status < 500) {
    return new Error(`turned the search away (${said}). Try again later, or set ${KEY_VARIABLES[id]}.`);
  }
  // Tavily has codes of its own for a plan's limit and a spending limit.
  if ([402, 432, 433].includes(status)) return new Error(`is out of credit (${said}). Check the plan.`);
  if (status === 429 || status === 403) return new Error(`blocked the search (${said}). Try again later.`);
  if (status === 200) return new Error(`sent something other than results. Check webSearch.${id}Url.`);
  if (status >= 300 && status < 400) return new Error(`has moved (${said}). Correct webSearch.${id}Url.`);
  return new Error(`failed (${said}).`);
}
