import { Type } from "typebox";
import type { SettingsOf } from "../../kit/feature.ts";
import { baseUrl } from "../schema.ts";

const PROVIDER_IDS = ["searxng", "brave", "exa", "tavily", "duckduckgo"] as const;

export type ProviderId = (typeof PROVIDER_IDS)[number];
export type SearchSettings = SettingsOf<ReturnType<typeof schema>>;

export const KEY_VARIABLES: Partial<Record<ProviderId, string>> = {
  brave: "BRAVE_API_KEY",
  exa: "EXA_API_KEY",
  tavily: "TAVILY_API_KEY",
};

export const schema = () => ({
  providers: Type.Array(Type.Enum(PROVIDER_IDS), {
    description: "Tried in this order. One without its URL or key is passed over.",
  }),
  curator: Type.Boolean({ description: "Tick results in the terminal before the model sees them." }),
  searxngUrl: Type.String({ pattern: "^$|^https?://[^\\s/]+", description: "A SearXNG instance that serves JSON." }),
  braveUrl: baseUrl("Brave's API. Its key is read from BRAVE_API_KEY."),
  exaUrl: baseUrl("Exa's API. Its key is read from EXA_API_KEY."),
  tavilyUrl: baseUrl("Tavily's API. Its key is read from TAVILY_API_KEY."),
  duckduckgoUrl: baseUrl("DuckDuckGo's HTML site."),
});

export const defaults: SearchSettings = {
  providers: [...PROVIDER_IDS],
  curator: false,
  searxngUrl: "",
  braveUrl: "https://api.search.brave.com",
  exaUrl: "https://api.exa.ai",
  tavilyUrl: "https://api.tavily.com",
  duckduckgoUrl: "https://html.duckduckgo.com",
};

export interface Account {
  id: ProviderId;
  url: string;
  /** Empty for a provider that needs none. */
  key: string;
}

/** The providers that can be asked, in order. */
export function accountsOf(settings: SearchSettings, env: NodeJS.ProcessEnv = process.env): Account[] {
  return [...new Set(settings.providers)].flatMap((id) => {
    const url = settings[`${id}Url`];
    const variable = KEY_VARIABLES[id];
    const key = (variable && env[variable]?.trim()) ?? "";
    return url && (key || !variable) ? [{ id, url, key }] : [];
  });
}
