import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { defineFeature } from "../../kit/feature.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { say } from "../../kit/ui/say.ts";

/** The API of the present Pi session. At module level, because the command outlives the session that it began in. */
let present: { pi: ExtensionAPI; kit: Kit } | undefined;

export const renew = defineFeature({
  id: "renew",
  summary: "/renew starts a fresh session with the same model and modes",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    present = { pi, kit };
    kit.addCommand("renew", {
      description: "Start a fresh session, keeping the model, effort and modes",
      subcommands: ["-proc"],
      aliases: { newt: "", newr: "", nre: "", nrew: "" },
      run: (args, ctx) => renewSession(pi, kit, args.toLowerCase().split(/\s+/).filter(Boolean), ctx),
    });
  },
});

async function renewSession(
  pi: ExtensionAPI,
  kit: Kit,
  options: string[],
  ctx: ExtensionCommandContext,
): Promise<void> {
  if (options.includes("+agents"))
    throw new Error("Child agents belong to their session and cannot come along. Nothing was changed.");
  const unknown = options.find((option) => option !== "-proc");
  if (unknown) throw new Error(`/renew has no "${unknown}". Use /renew, or /renew -proc to stop processes too.`);
  const { model, sessionManager: old } = ctx;
  const effort = pi.getThinkingLevel();
  // As they are stored, so that one which cannot be read has the same effect there.
  const latestIds = kit.carried.flatMap((kind) => kind.latest(old)?.id ?? []);
  const carried = latestIds.map((id) => old.getEntry(id)).filter((entry) => entry?.type === "custom");
  await ctx.newSession({
    async setup(sessionManager) {
      for (const { customType, data } of carried) sessionManager.appendCustomEntry(customType, data);
    },
    async withSession(fresh) {
      const hasModel = !model || (await present?.pi.setModel(model));
      present?.pi.setThinkingLevel(effort);
      const stopped = options.includes("-proc") ? await present?.kit.ports.processes?.stopAll() : undefined;
      if (!hasModel) say(fresh, `${model.id} could not be kept. Choose a model with /model.`, "warning");
      if (stopped?.timedOut.length) say(fresh, `Still running: ${stopped.timedOut.join(", ")}. See /proc.`, "warning");
      const processes = stopped?.stopped.length ? ` Stopped ${stopped.stopped.join(", ")}.` : "";
      say(fresh, `A fresh session, with your settings kept.${processes}`);
    },
  });
}
