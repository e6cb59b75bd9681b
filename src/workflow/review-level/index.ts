import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { defineFeature } from "../../kit/feature.ts";
import { say } from "../../kit/ui/say.ts";
import { announcement, guidance, LEVEL_ENTRY, LEVELS, type Level, levelOf, standingLevel } from "./levels.ts";

export const reviewLevel = defineFeature({
  id: "reviewLevel",
  summary: "/review-level tells the model how much review this session wants",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    // Undefined until a level is first chosen, which spares other sessions a walk of the branch.
    let level: Level | undefined;
    const show = ({ ui }: ExtensionContext): void =>
      ui.setStatus("rig:review", level && level !== "auto" ? `review ${level}` : undefined);

    kit.carried.push(LEVEL_ENTRY);
    pi.on("session_start", (_event, ctx) => {
      level = levelOf(ctx.sessionManager.getEntries());
      if (level) show(ctx);
    });
    kit.addSection("review_recommendation", () => {
      const standing = level && kit.lifetime.ctx ? standingLevel(kit.lifetime.ctx.sessionManager) : "auto";
      return standing === "auto" ? "" : guidance(standing);
    });
    pi.on("before_agent_start", (_event, ctx) => ({ message: level && announcement(level, ctx.sessionManager) }));

    kit.addCommand("review-level", {
      description: "How much the model should review its own work in this session",
      subcommands: Object.keys(LEVELS),
      aliases: { "px:review": "" },
      state: () => level ?? "auto",
      async run(args, ctx) {
        const choices = Object.entries(LEVELS).map(([id, about]) => ({ id, label: `${id}: ${about}` }));
        const title = `now ${level ?? "auto"}. A change keeps the prompt cache.`;
        const answer = args ? undefined : await kit.approvals.ask({ asker: "Review level", title, choices });
        if (answer?.status === "dismissed") return;
        if (answer?.status !== "no-ui") {
          const wanted = answer?.choice ?? args.toLowerCase();
          if (!Object.hasOwn(LEVELS, wanted)) throw new Error(`Use /review-level ${Object.keys(LEVELS).join("|")}.`);
          level = wanted as Level;
          LEVEL_ENTRY.append(pi, { level });
          show(ctx);
        }
        say(ctx, `Review level ${level ?? "auto"}: ${LEVELS[level ?? "auto"]}.`);
      },
    });
  },
});
