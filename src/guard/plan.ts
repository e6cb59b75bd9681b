import type { ExtensionAPI, SessionEntry } from "@earendil-works/pi-coding-agent";
import { writesIn } from "../kit/effects.ts";
import { textOf } from "../kit/output/text.ts";
import type { Kit } from "../kit/owners/kit.ts";
import { readPrompt } from "../kit/storage/paths.ts";
import type { GuardState } from "./state.ts";

const MESSAGE_TYPE = "rig:plan-mode";

export interface Plan {
  /** The last Markdown file written. */
  file?: string;
  /** The model's last words. */
  reply: string;
}

/** Tells the model when planning starts and ends, and keeps what it planned. */
export class PlanWatch {
  #plan: Plan | undefined;

  constructor(pi: ExtensionAPI, kit: Kit, state: GuardState) {
    const isPlanning = (): boolean => state.mode.edit === "markdown";
    pi.on("before_agent_start", (_event, ctx) => {
      if (!isPlanning()) this.#plan = undefined;
      const told = lastTold(ctx.sessionManager.getBranch());
      if (isPlanning() ? told === "on" : told === "off") return;
      const content = readPrompt(isPlanning() ? "plan-mode-on" : "plan-mode-off");
      const details = { version: 1, planning: isPlanning() };
      return { message: { customType: MESSAGE_TYPE, content, details, display: false } };
    });
    kit.onResult("allowed", ({ effects }, { isError }) => {
      const [written] = writesIn(effects);
      if (written && !isError && isPlanning()) this.#plan = { reply: "", file: written.path };
      return undefined;
    });
    pi.on("turn_end", ({ message }) => {
      const reply = isPlanning() && message.role === "assistant" && textOf(message.content);
      if (reply) this.#plan = { ...this.#plan, reply };
    });
  }

  take(): Plan | undefined {
    const plan = this.#plan;
    this.#plan = undefined;
    return plan;
  }
}

/** `faded` when a compaction may have dropped the announcement. */
function lastTold(branch: SessionEntry[]): "on" | "off" | "faded" {
  const at = branch.findLastIndex((entry) => entry.type === "custom_message" && entry.customType === MESSAGE_TYPE);
  const entry = branch[at];
  if (entry?.type !== "custom_message" || !(entry.details as { planning?: boolean }).planning) return "off";
  return branch.slice(at).some(({ type }) => type === "compaction") ? "faded" : "on";
}
