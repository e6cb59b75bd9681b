// How the footer and the editor's border both write the model and the guard's mode.
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { ExtensionContext, Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../kit/output/text.ts";
import { shortenings } from "./fit.ts";

const MODE_COLOURS: Record<string, ThemeColor> = { yolo: "error", build: "success", smart: "success" };

export interface ModelLabel {
  aliases: Record<string, string>;
  withProvider: boolean;
  routed?: AssistantMessage;
}

export function modelForms({ model, thinkingLevel }: ExtensionContext, label: ModelLabel, theme: Theme): string[] {
  if (!model) return [theme.fg("warning", "no-model")];
  const named = (id: string): string => oneLine(label.aliases[id] ?? id);
  const name = theme.fg("accent", named(model.id));
  const level = thinkingLevel && thinkingLevel !== "off" ? thinkingLevel : "thinking off";
  const withEffort = model.reasoning ? name + theme.fg("muted", ` • ${level}`) : name;
  const { routed } = label;
  const route = routed && [named(routed.model), routed.thinkingLevel].filter(Boolean).join(" • ");
  const full = route ? withEffort + theme.fg("muted", ` → ${route}`) : withEffort;
  const provider = label.withProvider ? theme.fg("dim", `(${named(model.provider)}) `) : "";
  return [provider + full, full, withEffort, name, ...shortenings(name, [12])];
}

export function modeForms(mode: string | undefined, theme: Theme): string[] {
  return mode ? [theme.fg(MODE_COLOURS[mode.replace(/\+$/, "")] ?? "accent", oneLine(mode))] : [];
}
