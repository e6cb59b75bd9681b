// Notification: Pi waits for the user's answer, or has waited a minute for their next prompt.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import type { Runner } from "./runner.ts";

const IDLE_MS = 60_000;

export function watchWaits(pi: ExtensionAPI, { lifetime, approvals, ports }: Kit, runner: Runner): void {
  // Without one, nobody is waited for, and a screen of ours would make the queue think otherwise.
  if (!lifetime.ctx?.hasUI) return;
  const notify = (type: string, text: string): void =>
    lifetime.background(async () => {
      const message = (await ports.masking?.open())?.text(text) ?? text;
      const { ctx, signal } = lifetime;
      const fields = { message, title: "Pi", notification_type: type };
      if (ctx) await runner.fire({ event: "Notification", ctx, subject: { name: type }, fields, signal });
    });

  approvals.attach(({ title }) => {
    // Otherwise the question comes from a command that the user has just typed.
    const isWorking = !lifetime.ctx?.isIdle() || ports.agents?.list().some(({ state }) => state === "running");
    if (isWorking) notify("permission_prompt", oneLine(`Pi needs your permission: ${title}`));
    return new Promise(() => {});
  });

  let cancel: (() => void) | undefined;
  pi.on("agent_start", () => cancel?.());
  pi.on("agent_settled", ({ aborted }) => {
    cancel?.();
    if (!aborted) cancel = lifetime.after(IDLE_MS, () => notify("idle_prompt", "Pi is waiting for your input"));
  });
}
