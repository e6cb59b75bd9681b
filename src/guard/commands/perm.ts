import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../kit/output/text.ts";
import { splitWord } from "../../kit/owners/commands.ts";
import { say } from "../../kit/ui/say.ts";
import type { Gate } from "../gate.ts";
import { changeProjectGrants, projectGrants } from "../grants.ts";
import { modeNames, requireMode } from "../modes.ts";
import type { PlanWatch } from "../plan.ts";
import type { GuardSession } from "../proposal.ts";
import { offerPlan } from "./carry-out.ts";

export async function perm(gate: Gate, plans: PlanWatch, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const { host } = gate;
  const [word, rest] = splitWord(args);
  if (word === "rules") return rules(host, rest, ctx);
  if (word === "clear-approvals") return rules(host, "remove all", ctx);
  if (word === "log") return say(ctx, gate.log.describe());
  if (word === "default" && rest) return saveDefault(host, rest, ctx);
  const wanted = word === "" ? await pickMode(host, ctx) : modeFor(host, word, rest);
  if (wanted === undefined) return;
  host.state.setMode(wanted);
  const { mode } = host.state;
  say(ctx, `Mode ${mode.name}: ${mode.summary}.${mode.outside ? " Paths outside the project count as inside." : ""}`);
  const plan = mode.edit === "ask" || mode.edit === "allow" ? plans.take() : undefined;
  if (plan) await offerPlan(host, plan, ctx);
}

function modeFor({ state, settings }: GuardSession, word: string, rest: string): string {
  const { name, outside } = state.mode;
  const bare = name.replace(/\+$/, "");
  if (word === "cycle") {
    const names = settings.cycle.map((typed) => requireMode(typed, settings.modes).name);
    return names[(Math.max(names.indexOf(name), names.indexOf(bare)) + 1) % names.length] ?? name;
  }
  if (word !== "outer") return `${word} ${rest}`.trim();
  const isOn = new Map([
    ["on", true],
    ["off", false],
    ["toggle", !outside],
  ]).get(rest.toLowerCase());
  if (isOn === undefined) throw new Error("Use /perm outer on, off or toggle.");
  return isOn ? `${bare}+` : bare;
}

async function pickMode({ state, settings }: GuardSession, ctx: ExtensionCommandContext): Promise<string | undefined> {
  const rows = modeNames(settings.modes).map(
    (name) => `${name.padEnd(9)} ${requireMode(name, settings.modes).summary}`,
  );
  const title = `The mode is ${state.mode.name}.`;
  if (!ctx.hasUI) say(ctx, [title, ...rows].join("\n"));
  return ctx.hasUI ? (await ctx.ui.select(title, rows))?.split(" ")[0] : undefined;
}

async function saveDefault(
  { kit, settings, state }: GuardSession,
  typed: string,
  ctx: ExtensionCommandContext,
): Promise<void> {
  const name = typed.toLowerCase() === "reset" ? undefined : requireMode(typed, settings.modes).name;
  state.setMode(state.mode.name);
  await kit.settings.save(["guard", "mode"], name);
  say(ctx, `New sessions start in ${settings.mode}.`);
}

async function rules(
  { kit, settings, state }: GuardSession,
  args: string,
  ctx: ExtensionCommandContext,
): Promise<void> {
  const project = kit.settings.cwd;
  const granted = [
    ...state.chosen.grants.map((rule) => ({ rule, scope: "session" })),
    ...projectGrants(project).map((rule) => ({ rule, scope: "project" })),
  ];
  const [action, which] = splitWord(args);
  if (action === "") {
    const written = (["deny", "ask", "allow"] as const).flatMap((list) =>
      [...settings[list], ...(state.mode[list] ?? [])].map((rule) => `    ${list.padEnd(5)} rig.json ${oneLine(rule)}`),
    );
    const rows = granted.map(
      ({ rule, scope }, at) => `${`${at + 1}`.padEnd(3)} allow ${scope.padEnd(8)} ${oneLine(rule)}`,
    );
    const hint =
      granted.length > 0 ? ["Remove one with /perm rules remove NUMBER, or all with /perm rules remove all."] : [];
    return say(ctx, [...written, ...rows, ...hint].join("\n") || "There are no rules.");
  }
  if (action === "remove" && granted.length === 0)
    return say(ctx, "Nothing was granted. Rules in rig.json are removed there.");
  const gone = granted.filter(({ rule }, at) => ["all", `${at + 1}`, rule].includes(which)).map(({ rule }) => rule);
  if (action !== "remove" || gone.length === 0)
    throw new Error("Use /perm rules remove NUMBER; /perm rules lists them.");
  const without = (list: string[]): string[] => list.filter((rule) => !gone.includes(rule));
  await changeProjectGrants(project, without);
  state.update({ grants: without(state.chosen.grants) });
  say(ctx, `Removed ${oneLine(gone.join(", "))}.`);
}
