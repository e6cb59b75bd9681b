import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../../kit/kit.ts";

export interface FeatureRow {
  id: string;
  summary: string;
  enabled: boolean;
  /** What it adds to every request, in words; empty if that is nothing. */
  cost: string;
}

const CHARS_PER_TOKEN = 4;
/** Ours take the place of Pi's own, at the same cost. */
const PI_TOOLS = new Set(["read", "bash", "edit", "write"]);

export function featureRows(kit: Kit, ctx: ExtensionCommandContext): FeatureRow[] {
  const { settings } = kit;
  // Switching the screen off from the screen would leave no way back but the file.
  const listed = settings.features.filter(({ id }) => id !== "rig");
  return listed.map(({ id, summary }) => {
    const enabled = settings.isEnabled(id);
    const tokens = Math.round(standingChars(kit, id, ctx) / CHARS_PER_TOKEN);
    const size = tokens < 0 ? `saves ~${-tokens} tokens` : tokens > 0 ? `~${tokens} tokens` : "";
    const setByProject = settings.fromProject[id]?.enabled === undefined ? "" : " (set by the project's rig.json)";
    return {
      id,
      summary: summary + setByProject,
      enabled,
      cost: kit.failures.has(id) ? "failed to load" : enabled ? size : "",
    };
  });
}

function standingChars(kit: Kit, id: string, ctx: ExtensionCommandContext): number {
  let chars = 0;
  for (const { feature, tool } of kit.tools.list()) {
    if (feature !== id || PI_TOOLS.has(tool.name)) continue;
    const { name, description, parameters, signature } = tool;
    chars += (kit.tools.isDeferred(tool) ? `${name} ${signature}` : JSON.stringify({ name, description, parameters }))
      .length;
  }
  for (const section of kit.sections.filter(({ feature }) => feature === id)) {
    const text = section.text(ctx.getSystemPromptOptions());
    const [, current = ""] =
      new RegExp(`<${section.name}>\n(.*?)\n</${section.name}>`, "s").exec(ctx.getSystemPrompt()) ?? [];
    // A section named like one of Pi's replaces it.
    if (text) chars += text.length - (current === text ? 0 : current.length);
  }
  return chars;
}
