// Decides on the connections of one agent's sandboxed commands.
import { randomUUID } from "node:crypto";
import type { CallRequest, Verdict } from "../../kit/caller.ts";
import { conclude } from "../policy/decide.ts";
import { judgeConnection } from "../policy/network.ts";
import type { Decision, Situation } from "../policy/types.ts";
import type { Proposal } from "../proposal.ts";
import { session } from "../session.ts";
import { type Permit, Refusal } from "./proxy.ts";

export class Connections {
  /** Why connections were refused since the agent's latest command began. */
  readonly refusals = new Set<string>();
  readonly #answers = new Map<string, Promise<Verdict>>();
  #request: CallRequest;

  constructor(request: CallRequest) {
    this.#request = request;
  }

  /** An answer for one time lasts until the agent's next command. */
  begin({ tool, caller }: CallRequest): void {
    this.#request = { tool, caller, callId: randomUUID() };
    this.#answers.clear();
    this.refusals.clear();
  }

  readonly permit: Permit = async (host, port, address, signal) => {
    const gate = await session.gate();
    const decide = (situation: Situation): Decision => conclude(judgeConnection(host, port, address, situation), true);
    const proposal: Proposal = {
      request: { ...this.#request, signal },
      *judge(situation) {
        yield;
        return decide(situation);
      },
      shown: { body: `${host}:${port}` },
    };
    const { action, reason } = decide(gate.situation(proposal.request));
    if (action === "allow") return;
    // A package manager opens many connections at once, and they share one question.
    const answer = this.#answers.get(reason) ?? gate.settle(proposal).then(({ verdict }) => verdict);
    this.#answers.set(reason, answer);
    const verdict = await answer;
    if (signal.aborted) this.#answers.delete(reason);
    if (verdict.allowed) return;
    this.refusals.add(verdict.reason);
    throw new Refusal(verdict.reason);
  };
}
