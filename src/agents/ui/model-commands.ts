import { getSupportedThinkingLevels } from "@earendil-works/pi-ai";
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { modelName } from "../../kit/settings/models.ts";
import { findModel, readRewire, writeRewire } from "../models.ts";
import { findRole, loadRoles } from "../roles.ts";
import type { Team } from "../team.ts";

const PRESETS = new Map([
  ["off", "as the call or the role says"],
  ["inherit-model", "the main agent's model, at the role's effort"],
  ["inherit-all", "the main agent's model and effort"],
]);
const MODEL_USAGE = "Use /agents model <global|project|instance> <role or agent> <provider/model|clear> [effort].";

/** `/agents rewire [off | inherit-model | inherit-all | provider/model [effort]]` */
export async function rewire(team: Team, args: string, ctx: ExtensionCommandContext): Promise<string | undefined> {
  const describe = (target: string): string => `Children run on: ${PRESETS.get(target) ?? target}.`;
  if (!args && !ctx.hasUI) return describe(readRewire(ctx));
  const typed = args.replace(/^inherit\s+/i, "inherit-").replace(/\s+/, ":");
  const target = (PRESETS.has(typed.toLowerCase()) ? typed.toLowerCase() : typed) || (await pickTarget(ctx));
  if (!target) return undefined;
  if (!PRESETS.has(target)) findModel(target, ctx);
  writeRewire(team.host.pi, target);
  const overrides = Object.entries(team.host.settings.models).map(([role, model]) => `${role} stays on ${model}.`);
  return [describe(target), ...overrides].join(" ");
}

async function pickTarget(ctx: ExtensionCommandContext): Promise<string | undefined> {
  const scoped = ctx.scopedModels.map(({ model }) => model);
  const models = scoped.length > 0 ? scoped : ctx.modelRegistry.getAvailable();
  const presets = [...PRESETS].map(([name, meaning]) => `${name} (${meaning})`);
  const picked = await ctx.ui.select(`Model for child agents (now ${readRewire(ctx)})`, [
    ...presets,
    ...models.map(modelName),
  ]);
  const model = models.find((candidate) => modelName(candidate) === picked);
  if (!model) return picked?.split(" ")[0];
  if (!model.reasoning) return picked;
  const effort = await ctx.ui.select("Effort", getSupportedThinkingLevels(model));
  return effort && `${picked}:${effort}`;
}

/** Sets the model of a role, in the user's or the project's settings, or of one agent. */
export async function setModel(team: Team, args: string, ctx: ExtensionCommandContext): Promise<string> {
  const { ledger, host } = team;
  if (!args)
    return [...Object.entries(host.settings.models).map(([role, model]) => `${role}: ${model}`), MODEL_USAGE].join(
      "\n",
    );
  const [scope = "", target, name, effort, ...extra] = args.split(/\s+/);
  if (!["global", "project", "instance"].includes(scope) || !target || !name || extra.length > 0)
    throw new Error(MODEL_USAGE);
  const model = name === "clear" ? undefined : [name, effort].filter(Boolean).join(":");
  if (model) findModel(model, ctx);
  if (scope === "instance") {
    ledger.update("agent", ledger.agentOf(ledger.resolve(target, undefined)), { pinnedModel: model ?? "" });
  } else {
    const role = findRole(loadRoles(ctx.cwd, team.host.kit.ports.setUp), target).name;
    await host.kit.settings.save(["agents", "models", role], model, scope === "global" ? "user" : "project");
  }
  const consent = scope === "project" && host.kit.settings.awaitsConsent ? " It applies once you run /rig trust." : "";
  return `${target} takes its next turn on ${model ?? "its usual model"}.${consent}`;
}
