import type { Effect, UnknownEffect } from "../../kit/effects.ts";
import { atOnce, type Work } from "../../kit/process/slices.ts";
import { escapeWildcards } from "../../kit/storage/glob.ts";
import { judgeCommand } from "./command.ts";
import { byPolicy, judgeRequest } from "./network.ts";
import { judgeOtherArguments } from "./other-tools.ts";
import { judgePath } from "./paths.ts";
import { ask, type Decision, deny, type Objection, type Outline, type Situation } from "./types.ts";

const MAX_REASONS = 3;

/** The one policy. The strictest effect wins. */
export function* deliberate(effects: readonly Effect[], given: Situation): Work<Decision> {
  const situation = { ...given, files: given.files.remembering() };
  const runsCommands = effects.some(({ kind }) => kind === "run");
  const found = [judgeTool(situation), effects.length > 0 ? judgeSettings(situation) : []];
  const outlines = new Map<string, Outline>();
  let sandboxed = false;
  for (const effect of effects) {
    yield;
    if (effect.kind === "run") {
      const { command, cwd = ".", outside } = effect;
      const judgement = yield* judgeCommand(command, situation.locate(cwd), situation, { outside });
      if (judgement.outline) outlines.set(command, judgement.outline);
      sandboxed ||= judgement.sandboxed;
      found.push(judgement.objections);
    } else if (effect.kind === "unknown") {
      found.push(yield* judgeOtherArguments(effect, situation));
      // A rule for the whole tool would also cover every command that it runs, so none is offered.
      found.push(judgeUnknown(effect, runsCommands ? undefined : toolRule(situation), situation));
    } else {
      found.push(judgeEffect(effect, situation));
    }
  }
  return { ...conclude(found.flat(), sandboxed), outlines };
}

/** {@link deliberate} without a pause, for where nothing else waits for the thread. */
export function decide(effects: readonly Effect[], situation: Situation): Decision {
  return atOnce(deliberate(effects, situation));
}

export function conclude(all: readonly Objection[], sandboxed = false): Decision {
  const action = (["deny", "ask"] as const).find((level) => all.some((objection) => objection.action === level));
  if (!action) {
    const reason = sandboxed ? "runs sandboxed" : "the mode and rules allow it";
    return { action: "allow", reason, objections: [], sandboxed };
  }
  const objections = all.filter((objection) => objection.action === action);
  const reasons = [...new Set(objections.map(({ reason }) => reason))];
  const more = reasons.length > MAX_REASONS ? [`and ${reasons.length - MAX_REASONS} more`] : [];
  return { action, reason: [...reasons.slice(0, MAX_REASONS), ...more].join("; "), objections, sandboxed };
}

function judgeTool({ rules, tool }: Situation): Objection[] {
  // A patch is no way round a rule about the tools whose work it does.
  const names = tool === "apply_patch" ? [tool, "edit", "write"] : [tool];
  const denied = rules.find("deny", ["tool"], ...names);
  if (denied) return [deny("rule", `the rule "${denied.source}" denies this tool`)];
  const asked = rules.find("ask", ["tool"], ...names);
  return asked ? [ask("rule", `the rule "${asked.source}" asks about this tool`)] : [];
}

function judgeSettings({ problem }: Situation): Objection[] {
  return problem ? [ask("settings", `everything asks until the guard's settings are fixed: ${problem}`)] : [];
}

function judgeEffect(effect: Exclude<Effect, { kind: "run" | "unknown" }>, situation: Situation): Objection[] {
  if (effect.kind === "network") return judgeRequest(effect, situation);
  if (effect.kind === "agent") {
    if (situation.mode.trust !== "none") return [];
    return unlessToolAllowed([ask("mode", `starts the agent ${effect.role}`, toolRule(situation))], situation);
  }
  const path = effect.file === undefined ? situation.locate(effect.path) : situation.files.spell(effect.file);
  return judgePath(path, effect.kind, "tool", situation);
}

function judgeUnknown(effect: UnknownEffect, rule: string | undefined, situation: Situation): Objection[] {
  const { mode, caller } = situation;
  if (effect.readOnly && mode.trust !== "none") {
    if (!effect.openWorld) return [];
    return unlessToolAllowed(byPolicy(true, `${effect.what} reads from outside`, rule, situation), situation);
  }
  const reason = `cannot tell what ${effect.what} does`;
  if (caller.child?.readOnly && !effect.readOnly)
    return [deny("role", `${reason}, and this agent's role is read-only`)];
  return mode.trust === "full" ? [] : unlessToolAllowed([ask("unknown", reason, rule)], situation);
}

function toolRule({ tool }: Situation): string {
  return `tool:${escapeWildcards(tool)}`;
}

function unlessToolAllowed(objections: Objection[], { rules, tool }: Situation): Objection[] {
  return rules.find("allow", ["tool"], tool) ? objections.filter(({ action }) => action === "deny") : objections;
}
