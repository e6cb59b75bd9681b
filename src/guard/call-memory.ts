// What was settled within each call, so that the user is asked once however often the call is judged.
import type { CallRequest } from "../kit/caller.ts";
import { conclude } from "./policy/decide.ts";
import type { Decision, Objection } from "./policy/types.ts";
import type { Proposal } from "./proposal.ts";

const MAX_CALLS = 1000;

export class CallMemory {
  /** How each allowed command was judged, and in which mode. */
  readonly commands = new Map<string, { decision: Decision; mode: string }>();
  /** The reasons that the user has overruled, by the command that they were about. */
  readonly #overruled = new Map<string | undefined, Set<string>>();
  /** A yes to a host covers the call's further requests to it. */
  readonly #hostRules = new Set<string>();

  get isEmpty(): boolean {
    return this.commands.size === 0 && this.#overruled.size === 0;
  }

  overrule({ objections }: Decision, { command }: Proposal): void {
    const reasons = this.#overruled.get(command) ?? new Set();
    this.#overruled.set(command, reasons);
    for (const objection of objections) {
      reasons.add(objection.reason);
      if (isAboutHost(objection)) this.#hostRules.add(objection.rule);
    }
  }

  /** The decision without what the user has already overruled. */
  open(decision: Decision, { command }: Proposal): Decision {
    const reasons = this.#overruled.get(command);
    if (decision.action !== "ask" || this.#overruled.size === 0) return decision;
    const isOverruled = (objection: Objection): boolean =>
      reasons?.has(objection.reason) || (isAboutHost(objection) && this.#hostRules.has(objection.rule));
    const objections = decision.objections.filter((objection) => !isOverruled(objection));
    return conclude(objections, decision.sandboxed);
  }
}

function isAboutHost(objection: Objection): objection is Objection & { rule: string } {
  return objection.code === "network" && Boolean(objection.rule);
}

export class CallMemories {
  readonly #byCall = new Map<string, CallMemory>();

  of(request: CallRequest): CallMemory {
    const memory = this.#byCall.get(keyOf(request)) ?? new CallMemory();
    if (request.callId !== undefined) this.#byCall.set(keyOf(request), memory);
    const [oldest] = this.#byCall.keys();
    if (oldest !== undefined && this.#byCall.size > MAX_CALLS) this.#byCall.delete(oldest);
    return memory;
  }

  forget(request: CallRequest): void {
    this.#byCall.delete(keyOf(request));
  }
}

function keyOf({ caller, callId }: CallRequest): string {
  return `${caller.child?.name ?? ""}\0${callId}`;
}
