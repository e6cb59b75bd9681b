import type { Theme } from "@earendil-works/pi-coding-agent";
import { foregroundAnsi } from "@earendil-works/pi-tui";
import { DEFAULT_COLOUR, rose, shades } from "./colours.ts";
import type { RainOptions } from "./rain-options.ts";

const ROWS = 4;
const MAX_TRACKS = 96;
/** In rows a second. */
const SLOWEST = 8;
const FASTEST = 16;
const GLYPHS = "0123456789ABCDEF<>{}[]=+*:;/|$#%&";
const HUES = ["blue", "cyan", "violet", "blue", "soft", "cyan", "violet", "rose"] as const;
const FADE_STEPS = 6;

/** One drop that falls down the same column again and again. Lengths are in rows. */
export interface Track {
  column: number;
  speed: number;
  tail: number;
  gap: number;
  offset: number;
}

/** Density chooses among the even cells; past 96, the choice is thinned evenly across the whole width. */
export function layTracks(width: number, density: number, random: () => number = Math.random): Track[] {
  const columns = Array.from({ length: Math.ceil(width / 2) }, (_, cell) => 2 * cell).filter(() => random() < density);
  const count = Math.min(MAX_TRACKS, columns.length);
  return Array.from({ length: count }, (_, index) => ({
    column: columns[Math.floor((index * columns.length) / count)] ?? 0,
    speed: SLOWEST + random() * (FASTEST - SLOWEST),
    tail: 2 + Math.floor(random() * 4),
    gap: 1 + Math.floor(random() * 7),
    offset: random() * 100,
  }));
}

/** Returns a function that draws the four rows at a moment. */
export function rain(options: RainOptions, theme: Theme): (width: number, seconds: number) => string[] {
  const appearance = options.appearance === "auto" ? theme.appearance : options.appearance;
  const head = rose("ice", appearance);
  const page = rose("page", appearance);
  const headShade = foregroundAnsi(head, theme.getColorMode());
  const fades = HUES.map((hue) => [headShade, ...shades([rose(hue, appearance), page], FADE_STEPS, theme)]);
  let laid = { width: -1, tracks: [] as Track[] };
  return (width, seconds) => {
    if (laid.width !== width) laid = { width, tracks: layTracks(width, options.density) };
    return Array.from({ length: ROWS }, (_, row) => {
      let line = "";
      let end = 0;
      for (const [index, { column, speed, tail, gap, offset }] of laid.tracks.entries()) {
        const fallen = Math.floor(offset + seconds * speed);
        const cycle = ROWS + tail + gap;
        const behindHead = (fallen % cycle) - row;
        if (behindHead < 0 || behindHead > tail) continue;
        const glyph = GLYPHS[(column * 7 + row * 13 + Math.floor(fallen / cycle) * 5) % GLYPHS.length];
        line += " ".repeat(column - end) + fades[index % fades.length]?.[behindHead] + glyph;
        end = column + 1;
      }
      return line + DEFAULT_COLOUR;
    });
  };
}
