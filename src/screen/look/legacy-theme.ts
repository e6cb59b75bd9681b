import { join } from "node:path";
import { CONFIG_DIR_NAME, type ExtensionCommandContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../kit/output/text.ts";
import { parseJsonObject, readUserFile } from "../../kit/settings/jsonc.ts";
import { saveSetting } from "../../kit/settings/save.ts";
import { say } from "../../kit/ui/say.ts";

const LEGACY = "rem-cyberdeck";
const CURRENT = "rose-cyberdeck";

/** Each of Pi's settings files that names the old theme, with the value to write. Of a pair, only that side changes. */
export function findLegacyThemes(cwd: string): { path: string; theme: string }[] {
  return [join(getAgentDir(), "settings.json"), join(cwd, CONFIG_DIR_NAME, "settings.json")].flatMap((path) => {
    const sides = themeIn(path)
      .split("/")
      .map((side) => side.trim());
    const theme = sides.map((side) => (side === LEGACY ? CURRENT : side)).join("/");
    return sides.includes(LEGACY) ? { path, theme } : [];
  });
}

function themeIn(path: string): string {
  try {
    return String(parseJsonObject(readUserFile(path) ?? "").theme);
  } catch (error) {
    throw new Error(`Could not read ${path}: ${errorMessage(error)}.`);
  }
}

export async function replaceLegacyTheme(ctx: ExtensionCommandContext): Promise<void> {
  const found = findLegacyThemes(ctx.cwd);
  if (found.length === 0) return say(ctx, `Pi's settings do not name ${LEGACY}.`);
  for (const { path, theme } of found) await saveSetting(path, ["theme"], theme);
  say(ctx, found.map(({ path, theme }) => `The theme in ${path} is now ${theme}.`).join("\n"));
  if (ctx.mode === "tui" && ctx.isIdle()) await ctx.reload();
}
