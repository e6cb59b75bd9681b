import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../kit/owners/kit.ts";
import { say } from "../kit/ui/say.ts";

/** Saves in the user's file, and says so where the project's file wins. */
export async function saveSettings(
  { settings }: Kit,
  ctx: ExtensionContext,
  feature: string,
  values: Record<string, unknown>,
): Promise<void> {
  for (const [key, value] of Object.entries(values)) {
    await settings.save([feature, key], value);
    if (settings.fromProject[feature]?.[key] === undefined) continue;
    say(ctx, `Saved, but ${settings.path("project")} overrides "${feature}.${key}" here.`, "warning");
  }
}
