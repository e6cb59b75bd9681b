import { colorToOklch, parseColor } from "@earendil-works/pi-tui";
import { expect, test } from "vitest";
import { paletteOf } from "./palette.ts";

test.each([
  ["dark", "#e0e0e0", "#000080"],
  ["light", "#202020", "#ffff00"],
])("on a %s page, %s stays and %s is made readable", (appearance, text, accent) => {
  const theme = { appearance, colors: { text: parseColor(text), accent: parseColor(accent) } };
  const { colours } = paletteOf(theme, "theme");
  const lightness = (hex) => colorToOklch(parseColor(hex)).l;
  expect(colours.text).toBe(text);
  expect(Math.abs(lightness(colours.accent) - lightness(colours.page))).toBeGreaterThan(0.35);
});
