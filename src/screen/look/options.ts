import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { splitWord } from "../../kit/owners/commands.ts";
import { explainMismatch } from "../../kit/settings/file.ts";
import { say } from "../../kit/ui/say.ts";
import { editOptions } from "../options-menu.ts";
import { saveSettings } from "../save.ts";
import type { Dresser } from "./dresser.ts";
import { asTyped, RAIN_SETTINGS, rainOptions } from "./rain-options.ts";
import { APPEARANCES, HEADERS, INDICATORS, lookSchema } from "./settings.ts";

const RAIN_USAGE =
  "Use /rose-matrix status | on | off | fps <8-18> | density <0.45-0.95> | appearance <auto|dark|light>.";

/** `/zentui` */
export async function editLook(dresser: Dresser, ctx: ExtensionContext): Promise<void> {
  const { kit, settings } = dresser;
  const rain = rainOptions(settings);
  await editOptions(kit, ctx, "look", "Look", [
    {
      key: "frame",
      label: "Editor frame",
      about: "The model, mode and review level in the editor's border.",
      value: settings.frame,
      values: [false, true],
    },
    {
      key: "header",
      label: "Header",
      about: "The picture at the top of a session.",
      value: dresser.header,
      values: HEADERS,
    },
    {
      key: "indicator",
      label: "Working indicator",
      about: "What moves while the agent works.",
      value: settings.indicator,
      values: INDICATORS,
    },
    {
      key: "rainFps",
      label: "Rain speed",
      about: "Frames a second.",
      unit: " fps",
      value: rain.fps,
      values: [8, 10, 12, 15, 18],
    },
    {
      key: "rainDensity",
      label: "Rain density",
      about: "The share of tracks that rain.",
      value: rain.density,
      values: [0.45, 0.55, 0.65, 0.8, 0.95],
    },
    {
      key: "rainAppearance",
      label: "Rain colours",
      about: "For a dark or a light background; auto follows the theme.",
      value: rain.appearance,
      values: APPEARANCES,
    },
  ]);
  dresser.apply();
}

/** `/rose-matrix …` */
export async function tuneRain(dresser: Dresser, args: string, ctx: ExtensionContext): Promise<void> {
  const { kit, settings } = dresser;
  const [word, typed] = splitWord(args);
  const key = Object.entries(RAIN_SETTINGS).find(([name]) => name === word)?.[1];
  if (key) {
    const complaint = explainMismatch(word, lookSchema()[key], asTyped(typed));
    if (complaint) throw new Error(`${complaint} ${RAIN_USAGE}`);
    await saveSettings(kit, ctx, "look", { [key]: asTyped(typed) });
  } else if (word === "on" || word === "off") {
    const otherwise = settings.indicator === "rain" ? "pi" : settings.indicator;
    await saveSettings(kit, ctx, "look", { indicator: word === "on" ? "rain" : otherwise });
  } else if (word !== "" && word !== "status") {
    throw new Error(RAIN_USAGE);
  }
  if (key || word === "on" || word === "off") dresser.apply();
  const { fps, density, appearance } = rainOptions(settings);
  const state = settings.indicator === "rain" ? "on" : "off (/rose-matrix on starts it)";
  say(ctx, `Code rain is ${state}: ${fps} fps, density ${density}, appearance ${appearance}.`);
}
