// The layouts of the favourites, presets and Zentui files are not documented, so these take the likely spellings.
import { type Content, renameKeys, sectionOf, type Translation, textsOf } from "./translation.ts";

export function fromFavourites(content: Content): Translation {
  const { name, list, leftOut } = onlyList(content);
  return { settings: { thinking: { favourites: textsOf(name, list).map((level) => level.toLowerCase()) } }, leftOut };
}

export function fromPresets(content: Content): Translation {
  const { name, list, leftOut } = onlyList(content);
  const presets = list.map((item, index) => {
    const { provider, model, modelId, id, effort, thinking, thinkingLevel } = sectionOf(`${name}.${index}`, item);
    const found = modelId ?? model ?? id;
    if (typeof found !== "string") throw new Error(`"${name}.${index}" names no model`);
    return {
      model: provider === undefined ? found.trim() : `${provider}/${found.trim()}`,
      effort: String(effort ?? thinkingLevel ?? thinking ?? "off")
        .trim()
        .toLowerCase(),
    };
  });
  return { settings: { presets: { list: presets } }, leftOut };
}

export function fromZentui({ features, ...rest }: Content): Translation {
  const translate = renameKeys({ "features.editor": "look.frame", "features.statusLine": "footer.enabled" });
  return translate({ ...rest, features: { editor: true, ...sectionOf("features", features) } });
}

export function fromStatusBar({ displayMode = "new", modelAliases, providerAliases, ...rest }: Content): Translation {
  const aliases = { ...sectionOf("providerAliases", providerAliases), ...sectionOf("modelAliases", modelAliases) };
  const frame = String(displayMode).trim().toLowerCase() === "new";
  return { settings: { footer: { aliases }, look: { frame } }, leftOut: Object.keys(rest) };
}

export function fromQuotaStatus({ refreshIntervalMs, ...rest }: Content): Translation {
  const translate = renameKeys({
    refreshIntervalMs: "quota.refreshSeconds",
    warningThreshold: "quota.warningPercent",
    criticalThreshold: "quota.criticalPercent",
  });
  const seconds = typeof refreshIntervalMs === "number" ? Math.round(refreshIntervalMs / 1000) : refreshIntervalMs;
  return translate({ ...rest, refreshIntervalMs: seconds });
}

function onlyList(content: Content): { name: string; list: unknown[]; leftOut: string[] } {
  const [found, another] = Object.entries(content).filter((entry): entry is [string, unknown[]] =>
    Array.isArray(entry[1]),
  );
  if (!found || another) throw new Error("it must hold exactly one list");
  const [name, list] = found;
  return { name, list, leftOut: Object.keys(content).filter((key) => key !== name && key !== "version") };
}
