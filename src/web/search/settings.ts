import { Type } from "typebox";
import type { SettingsOf } from "../../kit/feature.ts";
import { baseUrl } from "../schema.ts";

const USUAL_IDS = ["searxng", "brave", "exa", "tavily", "perplexity", "parallel", "duckduckgo"] as const;
/** A search by these is a call to a model, which nobody should pay for unasked. */
const MODEL_IDS = ["gemini", "openai"] as const;

export type ProviderId = (typeof USUAL_IDS)[number] | (typeof MODEL_IDS)[number];
export type SearchSettings = SettingsOf<ReturnType<typeof schema>>;

export const KEY_VARIABLES: Partial<Record<ProviderId, string>> = {
  brave: "BRAVE_API_KEY",
  exa: "EXA_API_KEY",
  tavily: "TAVILY_API_KEY",
  perplexity: "PERPLEXITY_API_KEY",
  parallel: "PARALLEL_API_KEY",
};

export const schema = () => ({
  providers: Type.Array(Type.Enum([...USUAL_IDS, ...MODEL_IDS]), {
    description: "Tried in this order. One without its URL, key or login is passed over.",
  }),
  keyless: Type.Boolean({
    description: "When all of them fail, try Tavily and Exa without a key, if they are listed.",
  }),
  curator: Type.Boolean({ description: "Tick results in the terminal before the model sees them." }),
  searxngUrl: Type.String({ pattern: "^$|^https?://[^\\s/]+", description: "A SearXNG instance that serves JSON." }),
  braveUrl: baseUrl("Brave's API. Its key is read from BRAVE_API_KEY."),
  exaUrl: baseUrl("Exa's API. Its key is read from EXA_API_KEY."),
  exaMcpUrl: baseUrl("Exa's public MCP server, which needs no key."),
  tavilyUrl: baseUrl("Tavily's API. Its key is read from TAVILY_API_KEY."),
  perplexityUrl: baseUrl("Perplexity's API. Its key is read from PERPLEXITY_API_KEY."),
  parallelUrl: baseUrl("Parallel's API. Its key is read from PARALLEL_API_KEY."),
  duckduckgoUrl: baseUrl("DuckDuckGo's HTML site."),
  geminiModel: Type.String({ description: "The model of Pi's google provider that searches." }),
  openaiModel: Type.String({ description: "The model of Pi's openai-codex or openai provider that searches." }),
});

export const defaults: SearchSettings = {
  providers: [...USUAL_IDS],
  keyless: true,
  curator: false,
  searxngUrl: "",
  braveUrl: "https://api.search.brave.com",
  exaUrl: "https://api.exa.ai",
  exaMcpUrl: "https://mcp.exa.ai",
  tavilyUrl: "https://api.tavily.com",
  perplexityUrl: "https://api.perplexity.ai",
  parallelUrl: "https://api.parallel.ai",
  duckduckgoUrl: "https://html.duckduckgo.com",
  geminiModel: "gemini-flash-latest",
  openaiModel: "gpt-6-luna",
};
