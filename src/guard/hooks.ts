// How the user's hooks join the guard's decision on a tool call.
import type { Verdict } from "../kit/caller.ts";
import { type Call, START_OVER } from "../kit/owners/calls.ts";
import type { Kit } from "../kit/owners/kit.ts";
import type { HookPermission } from "../kit/ports/hooks.ts";
import { conclude } from "./policy/decide.ts";
import { ask, type Decision, type ObjectionCode } from "./policy/types.ts";
import type { Proposal } from "./proposal.ts";

/** What only the mode asks about. Rules, credentials, protected files and leaving the sandbox stay with the user. */
const LIFTED_BY_HOOKS: readonly ObjectionCode[] = ["mode", "change", "risk", "unknown", "outside", "network"];

export function withHooks(proposal: Proposal, call: Call, { ports: { hooks } }: Kit): Proposal {
  if (!hooks) return proposal;
  const doubt = hooks.doubtAbout(call);
  return {
    ...proposal,
    *judge(situation) {
      const own = yield* proposal.judge(situation);
      if (doubt === undefined) return own;
      return { ...own, ...conclude([ask("extension", doubt), ...own.objections], own.sandboxed) };
    },
    deputy: async (open) => verdictOf(await hooks.permission(call), open),
  };
}

function verdictOf(permission: HookPermission | undefined, { objections }: Decision): Verdict | undefined {
  switch (permission?.action) {
    case "deny":
      return { allowed: false, code: "hook", reason: permission.reason };
    case "rewritten":
      return { allowed: false, code: START_OVER, reason: "Refused: a hook kept changing this call." };
    case "allow":
      return objections.every(({ code }) => LIFTED_BY_HOOKS.includes(code)) ? { allowed: true } : undefined;
    case undefined:
      return undefined;
  }
}
