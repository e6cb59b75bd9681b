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

export function paletteOf(theme: Theme, choice: PreviewSettings["colours"]): Palette {
  const isDark = choice === "theme" && theme.appearance === "dark";
  const inks = { ...theme.colors };
  if (choice === "paper") {
    for (const name of Object.keys(inks) as (keyof typeof inks)[]) {
      const { l, c, h } = colorToOklch(inks[name]);
      inks[name] = oklchColor(Math.min(l, PAPER_LIGHTNESS), c, h);
    }
    inks.text = parseColor("#1c1c1c");
  }
  // A theme has no colour for the terminal's own background, so the page takes a faint tint of its accent.
  const page = mixColors(parseColor(isDark ? "#16161a" : "#ffffff"), inks.accent, isDark ? 0.02 : 0, "srgb");
  const [panel, rule] = [mixColors(page, inks.text, 0.05, "srgb"), mixColors(page, inks.text, 0.2, "srgb")];
  const entries = Object.entries({ ...inks, page, panel, rule }).map(([name, colour]) => [name, colorToHex(colour)]);
  return { isDark, colours: Object.fromEntries(entries) };
}
