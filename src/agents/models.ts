import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { EFFORTS, lookUpModel, modelName } from "../kit/settings/models.ts";
import type { Agent } from "./ledger.ts";
import { REWIRE_ENTRY } from "./names.ts";

export interface ModelChoice {
  model: Model<Api>;
  effort: ThinkingLevel | undefined;
}

/** `off`, `inherit-model`, `inherit-all`, or a model. */
export function readRewire(ctx: ExtensionContext): string {
  return REWIRE_ENTRY.latest(ctx.sessionManager)?.data?.target ?? "off";
}

export function writeRewire(pi: ExtensionAPI, target: string): void {
  REWIRE_ENTRY.append(pi, { target });
}

/** Splits `provider/model:effort`. Either part may be missing, and a model's id may hold a colon of its own. */
export function splitModel(spec: string): { name: string; effort: ThinkingLevel | undefined } {
  const effort = EFFORTS.find((level) => spec.trim().toLowerCase().endsWith(`:${level}`));
  return { name: effort ? spec.trim().slice(0, -effort.length - 1) : spec.trim(), effort };
}

/** Which model an agent asks for; empty for the main agent's. The user's choices come before the model's. */
export function wantedModel(
  agent: Pick<Agent, "role" | "model" | "pinnedModel">,
  byRole: Record<string, string>,
  rewire: string,
): string {
  const byUser = agent.pinnedModel || (Object.hasOwn(byRole, agent.role) ? byRole[agent.role] : undefined);
  if (byUser) return byUser;
  if (rewire === "off") return agent.model ?? "";
  if (rewire === "inherit-all") return "";
  if (rewire !== "inherit-model") return rewire;
  const { effort } = splitModel(agent.model ?? "");
  return effort ? `:${effort}` : "";
}

export function findModel(spec: string, ctx: ExtensionContext): ModelChoice {
  const { name, effort = ctx.thinkingLevel } = splitModel(spec);
  if (name === "" || name === "inherit") {
    if (!ctx.model) throw new Error("No model is selected. Choose one with /model.");
    return { model: ctx.model, effort };
  }
  const model = lookUpModel(name, ctx);
  if (model) return { model, effort };
  const examples = ctx.modelRegistry.getAvailable().slice(0, 12).map(modelName).join(", ");
  throw new Error(`The model "${name}" is unknown or has no credentials. Available ones include: ${examples}.`);
}
