import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Kit } from "../kit/kit.ts";
import { say } from "../kit/say.ts";
import { showMenu } from "./menu.ts";

type Value = string | number | boolean;

export interface Option {
  /** Its key in the feature's settings. */
  key: string;
  label: string;
  about: string;
  value: Value;
  values: readonly Value[];
}

/** Lets the user step through each option's values, and saves the changed ones when the menu closes. */
export async function editOptions(
  kit: Kit,
  ctx: ExtensionContext,
  feature: string,
  title: string,
  options: Option[],
): Promise<void> {
  const drafts = options.map((option) => ({ ...option }));
  const stepBy = (step: number) => (draft: Option) => {
    draft.value = draft.values.at((draft.values.indexOf(draft.value) + step) % draft.values.length) ?? draft.value;
  };
  const written = (value: Value): string => (typeof value === "boolean" ? (value ? "on" : "off") : `${value}`);
  await showMenu<Option, never>(ctx, {
    title: `${title} · closing saves`,
    items: () => drafts,
    cells: ({ label, value }, theme) => [label, theme.fg("accent", written(value))],
    detail: ({ about }, width, _room, theme) => ["", ...wrapTextWithAnsi(theme.fg("muted", about), width)],
    actions: [
      { keys: ["right", "l", "enter", "space"], hint: "←→ change", run: stepBy(1) },
      { keys: ["left", "h"], run: stepBy(-1) },
    ],
  });
  const changed = drafts.filter(({ value }, index) => value !== options[index]?.value);
  await saveSettings(kit, ctx, feature, Object.fromEntries(changed.map(({ key, value }) => [key, value])));
}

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
