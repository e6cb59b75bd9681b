// Which providers can be asked, and with what.
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { KEY_VARIABLES, type ProviderId, type SearchSettings } from "./settings.ts";

const PI_PROVIDERS = { gemini: ["google"], openai: ["openai-codex", "openai"] };

export interface Account {
  id: ProviderId;
  url: string;
  /** Empty for a provider that needs none. */
  key: string;
  /** A provider's free mode, with a low limit. */
  isKeyless?: boolean;
  /** For a provider that searches through a model, with Pi's login. */
  model?: Model<Api>;
}

type Models = ExtensionContext["modelRegistry"] | undefined;

/** In order, the keyless modes last. */
export function accountsOf(settings: SearchSettings, models: Models, env = process.env): Account[] {
  const ids = [...new Set(settings.providers)];
  const ready = ids.flatMap((id) => accountOf(id, settings, models, env) ?? []);
  const keyless: Account[] = [
    { id: "tavily", url: settings.tavilyUrl, key: "", isKeyless: true },
    { id: "exa", url: settings.exaMcpUrl, key: "", isKeyless: true },
  ];
  const lacksKey = ({ id }: Account): boolean => ids.includes(id) && !ready.some((account) => account.id === id);
  return [...ready, ...(settings.keyless ? keyless.filter(lacksKey) : [])];
}

/** The providers that the user has added to the list, and that cannot be asked. */
export function lackingLogins(settings: SearchSettings, accounts: Account[]): string[] {
  const lacking = (["gemini", "openai"] as const).filter(
    (id) => settings.providers.includes(id) && !accounts.some((account) => account.id === id),
  );
  return lacking.map(
    (id) =>
      `${id} is passed over: Pi has no login with the model ${settings[`${id}Model`]}. Run /login, or set webSearch.${id}Model.`,
  );
}

function accountOf(
  id: ProviderId,
  settings: SearchSettings,
  models: Models,
  env: NodeJS.ProcessEnv,
): Account | undefined {
  if (id === "gemini" || id === "openai") {
    const candidates = PI_PROVIDERS[id].flatMap((provider) => models?.find(provider, settings[`${id}Model`]) ?? []);
    const model = candidates.find((one) => models?.hasConfiguredAuth(one));
    return model && { id, url: model.baseUrl, key: "", model };
  }
  const url = settings[`${id}Url`];
  const variable = KEY_VARIABLES[id];
  const key = (variable && env[variable]?.trim()) ?? "";
  return url && (key || !variable) ? { id, url, key } : undefined;
}
