import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { defineFeature } from "../../kit/feature.ts";
import type { Kit } from "../../kit/kit.ts";
import { say } from "../../kit/say.ts";

/** Session entries of which the latest holds a setting: the guard's state, the review level and rewire. */
const CARRIED = ["rig:guard", "rig:review", "rig:rewire"];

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
      run: (args, ctx) => renewSession(pi, args.toLowerCase().split(/\s+/).filter(Boolean), ctx),
    });
  },
});

async function renewSession(pi: ExtensionAPI, options: string[], ctx: ExtensionCommandContext): Promise<void> {
  if (options.includes("+agents"))
    throw new Error("Child agents belong to their session and cannot come along. Nothing was changed.");
  const unknown = options.find((option) => option !== "-proc");
  if (unknown) throw new Error(`/renew has no "${unknown}". Use /renew, or /renew -proc to stop processes too.`);
  const [model, effort] = [ctx.model, pi.getThinkingLevel()];
  const carried = CARRIED.flatMap((type) => {
    // Only rewire follows the branch. The others stay as they are when the user goes back in the tree.
    const entries = type === "rig:rewire" ? ctx.sessionManager.getBranch() : ctx.sessionManager.getEntries();
    return entries.filter((entry) => entry.type === "custom").findLast(({ customType }) => customType === type) ?? [];
  });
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
