import type { Theme } from "@earendil-works/pi-coding-agent";
import { foregroundAnsi, okhslColor } from "@earendil-works/pi-tui";
import { DEFAULT_COLOUR, shades } from "./colours.ts";
import { rain } from "./rain.ts";
import type { RainOptions } from "./rain-options.ts";
import type { Indicator } from "./settings.ts";

export interface Animation {
  fps: number;
  /** Takes the place of Pi's "Working". */
  label(seconds: number): string;
  /** What shows above the editor. */
  rows?(width: number, seconds: number): string[];
}

const LABEL = "◆ Working";
const GLOW_CELLS = 4;
const BAR = { cells: 15, crossingSeconds: 2, hues: 45 };

export function animate(indicator: Exclude<Indicator, "pi">, options: RainOptions, theme: Theme): Animation {
  const label = shimmer(theme);
  // Each new label has the editor's border laid out again, so beside the rain it moves every other step.
  const slowLabel = (seconds: number): string => label(Math.floor(seconds * 6) / 6);
  if (indicator === "rain") return { fps: options.fps, label: slowLabel, rows: rain(options, theme) };
  return indicator === "bar" ? { fps: 20, label, rows: bar(theme) } : { fps: 12, label };
}

function shimmer(theme: Theme): Animation["label"] {
  const { text, accent, dim } = theme.colors;
  const glow = shades([text, accent, dim], GLOW_CELLS + 1, theme);
  return (seconds) => {
    const peak = (Math.floor(seconds * 12) % (LABEL.length + 2 * GLOW_CELLS)) - GLOW_CELLS;
    const letters = [...LABEL].map((letter, cell) => glow[Math.min(GLOW_CELLS, Math.abs(cell - peak))] + letter);
    return letters.join("") + DEFAULT_COLOUR;
  };
}

function bar(theme: Theme): Animation["rows"] {
  const lightness = theme.appearance === "dark" ? 0.72 : 0.5;
  const hues = Array.from({ length: BAR.hues }, (_, step) =>
    foregroundAnsi(okhslColor((step * 360) / BAR.hues, 0.85, lightness), theme.getColorMode()),
  );
  return (width, seconds) => {
    const length = Math.min(BAR.cells, Math.ceil(width / 2));
    const position = 1 - Math.abs(((seconds / BAR.crossingSeconds) % 2) - 1);
    const cells = Array.from({ length }, (_, cell) => `${hues[(Math.floor(seconds * 20) + cell) % BAR.hues]}━`);
    return [" ".repeat(Math.round(position * (width - length))) + cells.join("") + DEFAULT_COLOUR];
  };
}
