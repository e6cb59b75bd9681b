import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { splitWord } from "../../kit/owners/commands.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { parseSwitch } from "../switch.ts";
import { adviseOn } from "./advice.ts";
import { fixModelsFile } from "./fix.ts";
import type { CacheLog } from "./log.ts";
import { cacheReport } from "./report.ts";

export async function runCacheCommand(
  kit: Kit,
  ctx: ExtensionCommandContext,
  log: CacheLog,
  args: string,
): Promise<string> {
  const [word, rest] = splitWord(args);
  if (word === "" || word === "stats") return cacheReport(log);
  if (word === "panel" || word === "skills") {
    const isOn = parseSwitch(rest, `/cache ${word}`);
    await kit.settings.save(["cache", word === "panel" ? "panel" : "shortSkillList"], isOn);
    return `The ${word === "panel" ? "cache panel" : "short skill list"} is ${isOn ? "on" : "off"}.`;
  }
  if (!["doctor", "compat", "fix"].includes(word)) {
    throw new Error("Use /cache, or /cache doctor | fix | panel on|off | skills on|off.");
  }
  if (!ctx.model) throw new Error("No model is selected. Choose one with /model.");
  if (word === "fix") return fixModelsFile(ctx.model, kit.approvals);
  const advice = adviseOn(ctx.model);
  return [
    `${ctx.model.provider}/${ctx.model.id} (${ctx.model.api})`,
    ...(advice.length > 0
      ? advice.map(({ text }) => `- ${text}`)
      : ["Retention, cache key and affinity need no change."]),
    ...(advice.some(({ compat }) => compat) ? ["/cache fix shows the change to models.json and asks first."] : []),
  ].join("\n");
}
