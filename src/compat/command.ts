import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../kit/owners/kit.ts";
import { say } from "../kit/ui/say.ts";

const DIALECTS = ["claude", "codex"];

/** `/rig compat on|off [claude|codex]` */
export async function switchCompat({ settings }: Kit, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const [action, ...named] = args.toLowerCase().split(/\s+/);
  if ((action !== "on" && action !== "off") || !named.every((name) => DIALECTS.includes(name))) {
    throw new Error("Use /rig compat, or /rig compat on|off with claude, codex or neither for both.");
  }
  const dialects = named.length > 0 ? named : DIALECTS;
  for (const dialect of dialects) await settings.save(["compat", dialect], action === "on");
  const saved = `Saved ${dialects.map((dialect) => `compat.${dialect}`).join(" and ")}: ${action === "on"}.`;
  if (!ctx.isIdle()) return say(ctx, `${saved} Run /reload when the agent is idle.`);
  say(ctx, saved);
  await ctx.reload();
}
