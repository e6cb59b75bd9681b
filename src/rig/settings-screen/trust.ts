import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../../kit/owners/kit.ts";
import { accept } from "../../kit/settings/consent.ts";
import { say } from "../../kit/ui/say.ts";

export async function reviewProjectSettings({ settings, approvals }: Kit, ctx: ExtensionCommandContext): Promise<void> {
  settings.load();
  const path = settings.path("project");
  const { sensitive, awaitsConsent } = settings;
  if (Object.keys(sensitive).length === 0) return say(ctx, `Nothing in ${path} needs your consent.`);
  const answer = await approvals.ask({
    asker: "pi-rig",
    title: `${awaitsConsent ? "Apply" : "Keep"} these settings from ${path}? They can run programs or loosen the guard.`,
    body: JSON.stringify(sensitive, null, 2),
    choices: [
      { id: "ignore", label: "No, ignore them" },
      { id: "accept", label: "Yes, until they change" },
    ],
  });
  if (answer.status === "no-ui") throw new Error("Consent needs a screen. Start Pi in this folder and run /rig trust.");
  if (answer.status === "dismissed" || awaitsConsent === (answer.choice === "ignore")) return;
  await accept(path, answer.choice === "accept" ? JSON.stringify(sensitive) : "");
  if (ctx.isIdle()) await ctx.reload();
  else say(ctx, "Saved. Run /reload when the agent is idle.");
}
