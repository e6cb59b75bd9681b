import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { clip } from "../../kit/output/text.ts";
import { splitWord } from "../../kit/owners/commands.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { alignColumns } from "../../kit/ui/columns.ts";
import { say } from "../../kit/ui/say.ts";
import { type FeatureRow, featureRows } from "./rows.ts";
import { showScreen } from "./screen.ts";

/** Pi pads a notice by a cell on each side. */
const MARGINS = 2;

export async function runRigCommand(kit: Kit, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const [word, name] = splitWord(args);
  const rows = featureRows(kit, ctx);
  if (word === "on" || word === "off") {
    const row = rows.find(({ id }) => id.toLowerCase() === name.toLowerCase());
    if (!row) throw new Error(`Name a feature: /rig ${word} ${rows.map(({ id }) => id).join(" | ")}.`);
    return reload(ctx, await save(kit, ctx, new Map([[row.id, word === "on"]])));
  }
  if (word !== "" && word !== "list") {
    const others = actions(kit).map(({ name }) => splitWord(name)[1]);
    throw new Error(`/rig has no "${word}". Use ${["list", "on <feature>", "off <feature>", ...others].join(", ")}.`);
  }
  if (ctx.mode !== "tui") return say(ctx, asTable(rows));
  // The list is taller than a screen, so the features that cost something go last, where they stay in view.
  const byCost = rows.toSorted((a, b) => Number(a.remark !== "") - Number(b.remark !== ""));
  if (word === "list") return say(ctx, asTable(byCost, process.stdout.columns - MARGINS));
  const { changes, action } = await showScreen(ctx, rows, actions(kit));
  // The action may fail, or reload and so end this session.
  const saved = await save(kit, ctx, changes);
  try {
    await action?.run("", ctx);
  } finally {
    if (saved && !kit.lifetime.signal.aborted) await reload(ctx, saved);
  }
}

/** What other features have added under `/rig`. */
function actions(kit: Kit): ReturnType<Kit["commands"]["list"]> {
  return kit.commands.list().filter(({ name }) => name.startsWith("rig "));
}

function asTable(rows: FeatureRow[], width = Infinity): string {
  const lines = alignColumns(
    rows.map(({ id, isLoaded, remark, summary }) => [id, isLoaded ? "on" : "off", remark, summary]),
  );
  return [
    ...lines.map((line) => clip(line, width)),
    "Tokens are per request. Switch one with /rig on <feature> or /rig off <feature>.",
  ].join("\n");
}

/** Returns the changes in words. */
async function save({ settings }: Kit, ctx: ExtensionCommandContext, changes: Map<string, boolean>): Promise<string> {
  for (const [id, enabled] of changes) {
    await settings.save([id, "enabled"], enabled);
    if (settings.isEnabled(id) !== enabled) say(ctx, `${settings.path("project")} overrides "${id}" here.`, "warning");
  }
  return [...changes].map(([id, enabled]) => `${id} ${enabled ? "on" : "off"}`).join(", ");
}

async function reload(ctx: ExtensionCommandContext, saved: string): Promise<void> {
  if (!ctx.isIdle()) return say(ctx, `Saved: ${saved}. Run /reload when the agent is idle.`);
  say(ctx, `Saved: ${saved}.`);
  await ctx.reload();
}
