import type { Theme } from "@earendil-works/pi-coding-agent";
import { colorToHex, colorToOklch, mixColors, oklchColor, parseColor } from "@earendil-works/pi-tui";
import type { PreviewSettings } from "../settings.ts";

export interface Palette {
  isDark: boolean;
  /** Hex colours by the names of Pi's theme, and `page`, `panel` and `rule`. */
  colours: Record<string, string>;
}

/** The lightest ink that reads well on white. */
const PAPER_LIGHTNESS = 0.5;
/** A theme that names the terminal's own colours gives stand-ins for them, such as navy, which can vanish on the page. */
const READABLE_LIGHTNESS = 0.62;

export function paletteOf(theme: Theme, choice: PreviewSettings["colours"]): Palette {
  const isDark = choice === "theme" && theme.appearance === "dark";
  const inks = { ...theme.colors };
  const limit = choice === "paper" ? PAPER_LIGHTNESS : READABLE_LIGHTNESS;
  for (const name of Object.keys(inks) as (keyof typeof inks)[]) {
    const { l, c, h } = colorToOklch(inks[name]);
    if (isDark ? l < limit : l > limit) inks[name] = oklchColor(limit, c, h);
  }
  if (choice === "paper") inks.text = parseColor("#1c1c1c");
  // A theme has no colour for the terminal's own background, so the page takes a faint tint of its accent.
  const page = mixColors(parseColor(isDark ? "#16161a" : "#ffffff"), inks.accent, isDark ? 0.02 : 0, "srgb");
  const panel = mixColors(page, inks.text, 0.05, "srgb");
  const rule = mixColors(page, inks.text, 0.2, "srgb");
  const entries = Object.entries({ ...inks, page, panel, rule }).map(([name, colour]) => [name, colorToHex(colour)]);
  return { isDark, colours: Object.fromEntries(entries) };
}
