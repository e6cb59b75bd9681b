import { getSupportedThinkingLevels } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../../kit/owners/kit.ts";
import { EFFORTS, type Effort } from "../../kit/settings/models.ts";
import { CONFIRM } from "../../kit/ui/keys.ts";
import { showMenu } from "../../kit/ui/menu.ts";
import { say } from "../../kit/ui/say.ts";
import { saveSettings } from "../save.ts";

/** `/effort [cycle | <level>]` */
export async function runEffort(
  pi: ExtensionAPI,
  kit: Kit,
  favourites: Effort[],
  args: string,
  ctx: ExtensionContext,
): Promise<void> {
  const offered: Effort[] = ctx.model ? getSupportedThinkingLevels(ctx.model) : ["off"];
  const word = args.toLowerCase();
  const current = pi.getThinkingLevel();
  let level: Effort | undefined = current;
  if (word === "cycle") {
    const usable = offered.filter((known) => favourites.includes(known));
    level = usable.find((known) => EFFORTS.indexOf(known) > EFFORTS.indexOf(current)) ?? usable[0];
    if (!level) return say(ctx, "No favourite level suits this model. Mark some with Space in /effort.", "warning");
  } else if (word) {
    level = offered.find((known) => known === word);
    if (!level) throw new Error(`This model has no level "${word}". Use /effort ${[...offered, "cycle"].join(" | ")}.`);
  } else if (ctx.mode === "tui") {
    const marked = new Set(favourites);
    level = await choose(ctx, offered, current, marked);
    const isChanged = marked.symmetricDifference(new Set(favourites)).size > 0;
    if (isChanged)
      await saveSettings(kit, ctx, "thinking", { favourites: EFFORTS.filter((known) => marked.has(known)) });
  }
  if (!level) return;
  pi.setThinkingLevel(level);
  say(ctx, `Thinking level: ${level}`);
}

function choose(
  ctx: ExtensionContext,
  offered: Effort[],
  current: Effort,
  marked: Set<Effort>,
): Promise<Effort | undefined> {
  return showMenu<Effort, Effort>(ctx, {
    title: "Thinking level",
    start: offered.indexOf(current),
    items: () => offered,
    cells: (level, theme) => [
      marked.has(level) ? theme.fg("accent", "★") : theme.fg("dim", "☆"),
      level,
      level === current ? theme.fg("muted", "in use") : "",
    ],
    actions: [
      { keys: [CONFIRM], hint: "enter use", run: (level, { close }) => close(level) },
      { keys: ["space"], hint: "space favourite", run: (level) => marked.delete(level) || marked.add(level) },
    ],
  });
}
