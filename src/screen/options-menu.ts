import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../kit/owners/kit.ts";
import { CONFIRM } from "../kit/ui/keys.ts";
import { showMenu } from "../kit/ui/menu.ts";
import { saveSettings } from "./save.ts";

type Value = string | number | boolean;

export interface Option {
  /** Its key in the feature's settings. */
  key: string;
  label: string;
  about: string;
  value: Value;
  values: readonly Value[];
  /** Follows a number. */
  unit?: string;
}

/** Lets the user step through each option's values, and saves the changed ones when the menu closes. */
export async function editOptions(
  kit: Kit,
  ctx: ExtensionContext,
  feature: string,
  title: string,
  options: Option[],
): Promise<void> {
  const drafts = options.map((option) => ({ ...option, values: stops(option) }));
  const stepBy = (step: number) => (draft: Option) => {
    draft.value = draft.values.at((draft.values.indexOf(draft.value) + step) % draft.values.length) ?? draft.value;
  };
  const written = (value: Value): string => (typeof value === "boolean" ? (value ? "on" : "off") : `${value}`);
  await showMenu<Option, never>(ctx, {
    title: `${title} · closing saves`,
    items: () => drafts,
    cells: ({ label, value, unit = "" }, theme) => [label, theme.fg("accent", written(value) + unit)],
    about: ({ about }) => about,
    actions: [
      { keys: ["right", "l", CONFIRM, "space"], hint: "←→ change", run: stepBy(1) },
      { keys: ["left", "h"], run: stepBy(-1) },
    ],
  });
  const changed = drafts.filter(({ value }, index) => value !== options[index]?.value);
  await saveSettings(kit, ctx, feature, Object.fromEntries(changed.map(({ key, value }) => [key, value])));
}

/** A number from the settings file takes its place among the offered ones, so that a step back returns to it. */
function stops({ value, values }: Option): readonly Value[] {
  return values.includes(value) ? values : [...values, value].sort((a, b) => Number(a) - Number(b));
}
