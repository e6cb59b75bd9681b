import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Plan } from "../plan.ts";
import type { GuardSession } from "../proposal.ts";
import { STATE_ENTRY } from "../state.ts";

export async function offerPlan(
  { pi, kit, state }: GuardSession,
  plan: Plan,
  ctx: ExtensionCommandContext,
): Promise<void> {
  if (!ctx.isIdle()) return;
  const answer = await kit.approvals.ask({
    asker: "Plan",
    title: `Carry out ${plan.file ?? "the plan"}?`,
    choices: [
      { id: "here", label: "Yes, here" },
      { id: "fresh", label: "Yes, in a fresh context" },
      { id: "no", label: "Not now" },
    ],
  });
  if (answer.status !== "answered" || answer.choice === "no") return;
  const order = plan.file ? `Carry out the plan in ${plan.file}.` : "Carry out the plan.";
  if (answer.choice === "here") return pi.sendUserMessage(order, { deliverAs: "followUp" });
  const { chosen } = state;
  await ctx.newSession({
    parentSession: ctx.sessionManager.getSessionFile(),
    setup: async (session) => void session.appendCustomEntry(STATE_ENTRY.type, chosen),
    withSession: (fresh) => fresh.sendUserMessage(`${order}\n\n${plan.reply}`.trim()),
  });
}
