import { keyText, type Theme, VERSION } from "@earendil-works/pi-coding-agent";
import { type Color, parseColor, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { along, rose } from "./colours.ts";
import type { Header } from "./settings.ts";

/** Two rows of pixels make a line of half blocks. A letter names a colour, and a space is empty. */
const ROSE_PIXELS = [
  "           ",
  "   sssss   ",
  "  srdddrs  ",
  " srdsssdrs ",
  " rrdsddrrr ",
  " drrsssrrd ",
  "  ddrrrdd  ",
  "   ddddd   ",
  "cc   b     ",
  " ccc b  ccc",
  "   ccbbccc ",
  "           ",
];
const SUN_PIXELS = [
  "      yyyyy      ",
  "    yyyyyyyyy    ",
  "   ooooooooooo   ",
  "  ooooooooooooo  ",
  "  ppppppppppppp  ",
  "                 ",
  "  ppppppppppppp  ",
  "                 ",
  "   vvvvvvvvvvv   ",
  "                 ",
];
const SUNSET = {
  dark: { y: "#ffd866", o: "#ff8f66", p: "#ff5fa8", v: "#b48cff" },
  light: { y: "#e0a010", o: "#d1562b", p: "#c92a7a", v: "#6945bd" },
};
const GRID = ["━━━━━━━━━━━━━━━━━", "╱  ╱  ╱ │ ╲  ╲  ╲"];
const SWORD_PIXELS = [
  "        hh                           ",
  "         h                           ",
  "hh      hhbbbbbbbbbbbbbbbbbbbbbbbb   ",
  "hhhghghghheeeeeeeeeeeeeeeeeeeebbbbbb ",
  "hh      hhbbbbbbbbbbbbbbbbbbbbbbbb   ",
  "         h                           ",
  "        hh                           ",
  "                                     ",
];

const ART: Record<Exclude<Header, "pi">, (theme: Theme) => string[]> = {
  rose(theme) {
    const petal = rose("rose", theme.appearance);
    const page = rose("page", "dark");
    const c = rose("cyan", theme.appearance);
    const b = rose("blue", theme.appearance);
    return halfBlocks(ROSE_PIXELS, { r: petal, d: along([petal, page], 0.3), s: rose("soft", "dark"), c, b }, theme);
  },
  synthwave(theme) {
    const colours = Object.entries(SUNSET[theme.appearance]).map(([letter, hex]) => [letter, parseColor(hex)]);
    const grid = GRID.map((line) => theme.style(line, { fg: rose("cyan", theme.appearance) }));
    return [...halfBlocks(SUN_PIXELS, Object.fromEntries(colours), theme), ...grid];
  },
  sword(theme) {
    const { accent, text, muted, dim } = theme.colors;
    return halfBlocks(SWORD_PIXELS, { h: accent, g: dim, b: text, e: muted }, theme);
  },
};

function halfBlocks(pixels: string[], colours: Record<string, Color | undefined>, theme: Theme): string[] {
  return Array.from({ length: pixels.length / 2 }, (_, line) =>
    [...(pixels[2 * line] ?? "")]
      .map((letter, column) => {
        const top = colours[letter];
        const bottom = colours[pixels[2 * line + 1]?.[column] ?? ""];
        if (top) return theme.style("▀", { fg: top, bg: bottom });
        return bottom ? theme.style("▄", { fg: bottom }) : " ";
      })
      .join(""),
  );
}

/** The picture with the caption beside it, or above it, or on a narrow screen the caption alone. */
export function drawHeader(header: Exclude<Header, "pi">, width: number, theme: Theme, paletteKey: string): string[] {
  const hint = (key: string, action: string): string => `${theme.fg("muted", key)} ${theme.fg("dim", action)}`;
  const dot = theme.fg("dim", " · ");
  const caption = [
    `${theme.bold(theme.fg("accent", "pi"))} ${theme.fg("dim", `v${VERSION}`)}`,
    [hint("/", "commands"), hint("!", "bash"), ...(paletteKey ? [hint(paletteKey, "actions")] : [])].join(dot),
    [hint(keyText("app.interrupt"), "interrupt"), hint(keyText("app.exit"), "exit")].join(dot),
  ];
  const art = ART[header](theme);
  const widest = (lines: string[]): number => Math.max(...lines.map(visibleWidth));
  const artWidth = widest(art);
  const top = Math.floor((art.length - caption.length) / 2);
  const beside = art.map(
    (line, row) => `${line}${" ".repeat(artWidth - visibleWidth(line))}  ${caption[row - top] ?? ""}`,
  );
  const lines = [beside, [...art, ...caption]].find((_, stacked) => (stacked ? artWidth : widest(beside)) < width);
  return (lines ?? caption).map((line) => truncateToWidth(` ${line}`, width, "…"));
}
