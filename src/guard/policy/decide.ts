import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Effect } from "../../kit/effects.ts";
import { resolveUserPath } from "../../kit/paths.ts";
import { judgeCommand } from "./command.ts";
import { byPolicy, judgeRequest } from "./network.ts";
import { judgePath } from "./paths.ts";
import { escapePattern } from "./rules.ts";
import { ask, type Decision, deny, type Objection, type Situation } from "./types.ts";

const MAX_REASONS = 3;

/** The one policy. The strictest effect wins. */
export function decide(effects: readonly Effect[], situation: Situation): Decision {
  let sandboxed = false;
  const runsCommands = effects.some(({ kind }) => kind === "run");
  const objections = effects.flatMap((effect) => {
    // A rule for the whole tool would also cover every command that it runs, so none is offered.
    if (effect.kind === "unknown" && runsCommands)
      return judgeEffect(effect, situation).map(({ rule: _rule, ...rest }) => rest);
    if (effect.kind !== "run") return judgeEffect(effect, situation);
    const cwd = resolveUserPath(effect.cwd ?? ".", situation.caller.cwd);
    const judgement = judgeCommand(effect.command, cwd, situation);
    sandboxed ||= judgement.sandboxed;
    return judgement.objections;
  });
  if (situation.problem && effects.length > 0) {
    objections.unshift(ask(`everything asks until the guard's settings are fixed: ${situation.problem}`));
  }
  return conclude([...judgeTool(situation), ...objections], sandboxed);
}

export function conclude(all: readonly Objection[], sandboxed = false): Decision {
  const action = (["deny", "ask"] as const).find((level) => all.some((objection) => objection.action === level));
  if (!action)
    return {
      action: "allow",
      reason: sandboxed ? "runs sandboxed" : "the mode and rules allow it",
      objections: [],
      sandboxed,
    };
  const objections = all.filter((objection) => objection.action === action);
  const reasons = [...new Set(objections.map(({ reason }) => reason))];
  const more = reasons.length > MAX_REASONS ? [`and ${reasons.length - MAX_REASONS} more`] : [];
  return { action, reason: [...reasons.slice(0, MAX_REASONS), ...more].join("; "), objections, sandboxed };
}

function judgeTool({ rules, tool }: Situation): Objection[] {
  const denied = rules.find("deny", ["tool"], tool);
  if (denied) return [deny(`the rule "${denied.source}" denies this tool`)];
  const asked = rules.find("ask", ["tool"], tool);
  return asked ? [ask(`the rule "${asked.source}" asks about this tool`)] : [];
}

function judgeEffect(effect: Exclude<Effect, { kind: "run" }>, situation: Situation): Objection[] {
  const { mode, caller, rules, tool } = situation;
  if (effect.kind === "network") return judgeRequest(effect, situation);
  if (effect.kind === "read" || effect.kind === "write") {
    return pathsOf(effect.path, caller.cwd).flatMap((path) => judgePath(path, effect.kind, "tool", situation));
  }
  const rule = `tool:${escapePattern(tool)}`;
  const unlessAllowed = (objections: Objection[]): Objection[] =>
    rules.find("allow", ["tool"], tool) ? objections.filter(({ action }) => action === "deny") : objections;
  if (effect.kind === "agent") {
    return mode.base === "paranoid" ? unlessAllowed([ask(`starts the agent ${effect.role}`, rule)]) : [];
  }
  if (effect.readOnly && mode.base !== "paranoid") {
    return effect.openWorld ? unlessAllowed(byPolicy(true, `${effect.what} reads from outside`, rule, situation)) : [];
  }
  const reason = `cannot tell what ${effect.what} does`;
  if (caller.child?.readOnly && !effect.readOnly) return [deny(`${reason}, and this agent's role is read-only`)];
  return mode.base === "yolo" ? [] : unlessAllowed([ask(reason, rule)]);
}

/** Pi's file tools also accept `file://` URLs and turn unusual spaces into plain ones. */
function pathsOf(written: string, cwd: string): string[] {
  const spellings = new Set([written, written.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ")]);
  return [...spellings].map((path) =>
    /^@?file:\/\//.test(path) ? resolve(fileURLToPath(path.replace(/^@/, ""))) : resolveUserPath(path, cwd),
  );
}
