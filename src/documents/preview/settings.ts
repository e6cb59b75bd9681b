import { Type } from "typebox";
import type { SettingsOf } from "../../kit/feature.ts";

export type PreviewSettings = SettingsOf<ReturnType<typeof schema>>;

export const FORMATS = ["html", "pdf", "png"] as const;
export type Format = (typeof FORMATS)[number];

export const schema = () => ({
  chromium: Type.String({ description: "The program that makes PDF and PNG. Empty: look on PATH." }),
  colours: Type.Enum(["theme", "paper"], { description: "Of a page. paper: dark on white, for printing." }),
  fontSize: Type.Number({ minimum: 8, maximum: 40, description: "Of a page's text, in pixels." }),
  paperSize: Type.Enum(["A4", "letter"], { description: "Of a PDF." }),
});

export const defaults: PreviewSettings = { chromium: "", colours: "theme", fontSize: 16, paperSize: "A4" };
