import { type Api, clampThinkingLevel, getSupportedThinkingLevels, type Model } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { lookUpModel, modelName } from "../../kit/settings/models.ts";
import { pick } from "../../kit/ui/pick.ts";
import { say } from "../../kit/ui/say.ts";
import { saveSettings } from "../save.ts";
import { type Note, showList } from "./list.ts";
import { type Preset, presetName } from "./preset.ts";

interface PresetsRequest {
  pi: ExtensionAPI;
  kit: Kit;
  ctx: ExtensionContext;
}

const NONE_YET = "There are no presets yet. /presets add saves the current model and effort.";

/** `/presets [next | previous | add | <number>]` */
export async function runPresets(host: PresetsRequest, list: Preset[], args: string): Promise<void> {
  const { ctx } = host;
  const word = args.toLowerCase();
  if (word === "") {
    if (ctx.mode === "tui") return manage(host, list);
    return say(ctx, list.map((preset, index) => `${index + 1}  ${presetName(preset)}`).join("\n") || NONE_YET);
  }
  if (word === "add") {
    if (!ctx.model) throw new Error("No model is selected. Choose one with /model first.");
    return void (await add(host, list, { model: modelName(ctx.model), effort: host.pi.getThinkingLevel() }));
  }
  if (list.length === 0) throw new Error(NONE_YET);
  if (word === "next" || word === "previous") return cycle(host, list, word === "next" ? 1 : -1);
  const numbered = list[Number(word) - 1];
  if (!numbered) throw new Error(`Use /presets next | previous | add, or a number from 1 to ${list.length}.`);
  await apply(host, numbered);
}

/** What choosing it gives: Pi lowers an effort that the model lacks. Undefined if the model is not available. */
function outcome(host: PresetsRequest, preset: Preset): string | undefined {
  const model = lookUpModel(preset.model, host.ctx);
  return model && presetName({ model: modelName(model), effort: clampThinkingLevel(model, preset.effort) });
}

function inUse({ pi, ctx }: PresetsRequest): string {
  return ctx.model ? presetName({ model: modelName(ctx.model), effort: pi.getThinkingLevel() }) : "";
}

async function cycle(host: PresetsRequest, list: Preset[], step: 1 | -1): Promise<void> {
  // Two presets with one outcome are one stop, or the cycle could not tell where it is.
  const stops = new Map(list.map((preset) => [outcome(host, preset), preset]));
  stops.delete(undefined);
  const current = [...stops.keys()].indexOf(inUse(host));
  const next = [...stops.values()].at(current < 0 ? Math.min(0, step) : (current + step) % stops.size);
  if (!next) throw new Error("No preset's model is available. Sign in with /login, or change them in /presets.");
  await apply(host, next);
}

async function apply(host: PresetsRequest, preset: Preset): Promise<void> {
  const { pi, ctx } = host;
  const model = lookUpModel(preset.model, host.ctx);
  if (!model || !(await pi.setModel(model))) {
    throw new Error(`${preset.model} is not available. Sign in with /login, or delete the preset in /presets.`);
  }
  pi.setThinkingLevel(preset.effort);
  say(ctx, `Preset: ${inUse(host)}`);
}

async function add({ kit, ctx }: PresetsRequest, list: Preset[], preset: Preset): Promise<Preset[]> {
  const isKnown = list.some((known) => presetName(known) === presetName(preset));
  if (!isKnown) await saveSettings(kit, ctx, "presets", { list: [...list, preset] });
  say(ctx, `${presetName(preset)} is ${isKnown ? "already a preset" : `preset ${list.length + 1}`}.`);
  return isKnown ? list : [...list, preset];
}

async function compose({ ctx }: PresetsRequest): Promise<Preset | undefined> {
  const isInUse = (model: Model<Api>): number => Number(ctx.model && modelName(model) === modelName(ctx.model));
  const models = ctx.modelRegistry.getAvailable().toSorted((a, b) => isInUse(b) - isInUse(a));
  const model = models[(await pick(ctx, "The preset's model", models.map(modelName).map(oneLine))) ?? -1];
  if (!model) return undefined;
  const efforts = getSupportedThinkingLevels(model);
  const effort = efforts[efforts.length > 1 ? ((await pick(ctx, "The preset's effort", efforts)) ?? -1) : 0];
  return effort && { model: modelName(model), effort };
}

async function manage(host: PresetsRequest, saved: Preset[]): Promise<void> {
  const { kit, ctx } = host;
  const list = [...saved];
  const noteOn = (preset: Preset): Note =>
    outcome(host, preset) === inUse(host) ? "in use" : lookUpModel(preset.model, host.ctx) ? "" : "unavailable";
  const choice = await showList(ctx, list, noteOn);
  if (JSON.stringify(list) !== JSON.stringify(saved)) await saveSettings(kit, ctx, "presets", { list });
  if (!choice) return;
  if (choice.row === "new") {
    const preset = await compose(host);
    return manage(host, preset ? await add(host, list, preset) : list);
  }
  const { model, effort } = choice.row;
  return choice.forAgents ? kit.commands.dispatch(`agents rewire ${model} ${effort}`, ctx) : apply(host, choice.row);
}
