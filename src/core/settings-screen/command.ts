import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { splitWord } from "../../kit/commands.ts";
import type { Kit } from "../../kit/kit.ts";
import { say } from "../../kit/say.ts";
import { type FeatureRow, featureRows } from "./rows.ts";
import { showScreen } from "./screen.ts";

export async function runRigCommand(kit: Kit, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const [word, name] = splitWord(args);
  const rows = featureRows(kit, ctx);
  if (word === "on" || word === "off") {
    const row = rows.find(({ id }) => id.toLowerCase() === name.toLowerCase());
    if (!row) throw new Error(`Name a feature: /rig ${word} ${rows.map(({ id }) => id).join(" | ")}.`);
    return applyChanges(kit, ctx, new Map([[row.id, word === "on"]]));
  }
  if (word !== "" && word !== "list") {
    const others = actions(kit).map(({ name }) => splitWord(name)[1]);
    throw new Error(`/rig has no "${word}". Use ${["list", "on <feature>", "off <feature>", ...others].join(", ")}.`);
  }
  if (word === "list" || ctx.mode !== "tui") return say(ctx, asTable(rows));
  const { changes, action } = await showScreen(ctx, rows, actions(kit));
  if (action) await action.run("", ctx);
  if (changes.size > 0) await applyChanges(kit, ctx, changes);
}

/** What other features have added under `/rig`. */
function actions(kit: Kit): ReturnType<Kit["commands"]["list"]> {
  return kit.commands.list().filter(({ name }) => name.startsWith("rig "));
}

function asTable(rows: FeatureRow[]): string {
  const width = Math.max(...rows.map(({ id }) => id.length));
  const line = ({ id, enabled, cost, summary }: FeatureRow): string =>
    `${id.padEnd(width)}  ${enabled ? "on " : "off"}  ${cost.padEnd(17)}  ${summary}`;
  return [...rows.map(line), "Switch one with /rig on <feature> or /rig off <feature>."].join("\n");
}

async function applyChanges(kit: Kit, ctx: ExtensionCommandContext, changes: Map<string, boolean>): Promise<void> {
  const { settings } = kit;
  for (const [id, enabled] of changes) {
    await settings.save([id, "enabled"], enabled);
    if (settings.isEnabled(id) !== enabled) say(ctx, `${settings.path("project")} overrides "${id}" here.`, "warning");
  }
  const saved = [...changes].map(([id, enabled]) => `${id} ${enabled ? "on" : "off"}`).join(", ");
  if (!ctx.isIdle()) return say(ctx, `Saved: ${saved}. Run /reload when the agent is idle.`);
  say(ctx, `Saved: ${saved}.`);
  await ctx.reload();
}
