// What would spare a question. Each way is tried on the call before it is offered.
import { inSlices } from "../kit/process/slices.ts";
import { requireMode } from "./modes.ts";
import type { Decision } from "./policy/types.ts";
import type { GuardSession, Judge, Proposal } from "./proposal.ts";
import type { Inputs } from "./situation.ts";

/** More than this nobody reads before saving them. */
const MAX_RULES = 50;
const LOOSER_MODES = ["smart", "build", "build+", "yolo", "yolo+"];

export class WaysOut {
  readonly #session: GuardSession;
  readonly #judge: Judge;
  readonly #proposal: Proposal;

  constructor(session: GuardSession, judge: Judge, proposal: Proposal) {
    this.#session = session;
    this.#judge = judge;
    this.#proposal = proposal;
  }

  async rules({ objections }: Decision): Promise<string[]> {
    const rules = [...new Set(objections.flatMap(({ rule }) => rule || []))];
    if (rules.length === 0 || rules.length > MAX_RULES) return [];
    const grants = [...this.#session.state.chosen.grants, ...rules];
    return (await this.#allows({ grants })) ? rules : [];
  }

  /** For the model, when there is no UI to ask in. */
  async describe(rules: string[]): Promise<string> {
    const ways: string[] = [];
    const mode = await this.#strictestMode();
    if (mode) ways.push(`start Pi with --perm ${mode}`);
    if (await this.#allows({ network: "allow-all" })) ways.push("start Pi with --net allow-all");
    if (rules.length > 0) {
      const quoted = rules.map((rule) => JSON.stringify(rule)).join(", ");
      ways.push(`add ${quoted} to guard.allow in ${this.#session.kit.settings.path("user")}`);
    }
    return `To allow it, the user can ${ways.join(", or ") || "run Pi interactively"}.`;
  }

  async #strictestMode(): Promise<string | undefined> {
    for (const name of LOOSER_MODES) {
      if (await this.#allows({ mode: requireMode(name) })) return name;
    }
    return undefined;
  }

  async #allows(changes: Partial<Inputs>): Promise<boolean> {
    const situation = this.#judge.situation(this.#proposal.request, { once: this.#proposal.once, ...changes });
    const { action } = await inSlices(this.#proposal.judge(situation));
    return action === "allow";
  }
}
