import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Color, foregroundAnsi, mixColors, parseColor } from "@earendil-works/pi-tui";

/** The rose colours, for a dark and for a light background. */
const ROSE = {
  dark: {
    blue: "#88b8ff",
    ice: "#d6f4ff",
    cyan: "#7de4ff",
    violet: "#bca7ff",
    rose: "#c75b7a",
    soft: "#e8a7b8",
    page: "#10121d",
  },
  light: {
    blue: "#2a5cb5",
    ice: "#2d4b69",
    cyan: "#08687f",
    violet: "#6945bd",
    rose: "#ab2f57",
    soft: "#c75b7a",
    page: "#fdf8fa",
  },
};

export type RoseColour = keyof typeof ROSE.dark;

export function rose(name: RoseColour, appearance: Theme["appearance"]): Color {
  return parseColor(ROSE[appearance][name]);
}

/** The colour at `position`, from 0 to 1, along a gradient. */
export function along(stops: readonly Color[], position: number): Color {
  const scaled = Math.max(0, Math.min(1, position)) * (stops.length - 1);
  const from = stops[Math.floor(scaled)];
  const to = stops[Math.ceil(scaled)];
  if (!from || !to) throw new Error("A gradient needs a colour.");
  return mixColors(from, to, scaled % 1, "srgb");
}

/** The escapes for `steps` even steps of a gradient, worked out once for all the frames of an animation. */
export function shades(stops: readonly Color[], steps: number, theme: Theme): string[] {
  return Array.from({ length: steps }, (_, step) =>
    foregroundAnsi(along(stops, step / (steps - 1)), theme.getColorMode()),
  );
}

export const DEFAULT_COLOUR = "\x1b[39m";
