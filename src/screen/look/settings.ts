import { Type } from "typebox";
import type { SettingsOf } from "../../kit/feature.ts";
import { isRecord } from "../../kit/output/text.ts";

export const HEADERS = ["pi", "rose", "synthwave", "sword"] as const;
export const INDICATORS = ["pi", "shimmer", "bar", "rain"] as const;
export const APPEARANCES = ["auto", "dark", "light"] as const;

export type Header = (typeof HEADERS)[number];
export type Indicator = (typeof INDICATORS)[number];
export type Appearance = (typeof APPEARANCES)[number];

export const lookSchema = () => ({
  header: Type.Optional(
    Type.Enum(HEADERS, { description: "The start-up header. Unset, it is Pi's, or the sword if swordHeader is set." }),
  ),
  frame: Type.Boolean({ description: "Show the model, mode and review level in the editor's border." }),
  indicator: Type.Enum(INDICATORS, { description: "What moves while the agent works." }),
  rainFps: Type.Optional(Type.Number({ minimum: 8, maximum: 18, description: "Frames a second; 12 unless set." })),
  rainDensity: Type.Optional(
    Type.Number({ minimum: 0.45, maximum: 0.95, description: "The share of tracks that rain; 0.65 unless set." }),
  ),
  rainAppearance: Type.Optional(
    Type.Enum(APPEARANCES, { description: "The background to colour the rain for; auto follows the theme." }),
  ),
});

export type LookSettings = SettingsOf<ReturnType<typeof lookSchema>>;

/** Ours, or else what `swordHeader` in Pi's own settings says: a switch, or `{ enabled }`. */
export function chosenHeader({ header }: LookSettings, piSettings: object): Header {
  const sword = "swordHeader" in piSettings ? piSettings.swordHeader : undefined;
  return header ?? ((isRecord(sword) ? sword.enabled : sword) === true ? "sword" : "pi");
}
