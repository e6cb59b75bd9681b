import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { say } from "../../kit/ui/say.ts";
import type { BranchFollower } from "../branch.ts";
import type { CacheLog } from "./log.ts";

export const cache = defineFeature({
  id: "cache",
  summary: "Prompt cache hit rate, and the cause of each miss; /cache",
  defaults: { panel: false, shortSkillList: false },
  schema: () => ({
    panel: Type.Boolean({ description: "Show the hit rate above the editor." }),
    shortSkillList: Type.Boolean({ description: "List each skill in the prompt on one short line." }),
  }),
  safeInProject: { panel: true, shortSkillList: true },
  setup(pi, kit, settings) {
    let follower: BranchFollower<CacheLog> | undefined;
    let shown: { summary: string; rows: string[] } | undefined;
    const readLog = async (ctx: ExtensionContext): Promise<CacheLog> => {
      const { followCache } = await import("./report.ts");
      follower ??= followCache(ctx);
      return follower.read(ctx.sessionManager);
    };
    const refreshPanel = async (_event: unknown, ctx: ExtensionContext): Promise<void> => {
      if (!ctx.hasUI || !(settings.panel || shown)) return;
      const { summaryLine, requestLine } = await import("./report.ts");
      const log = await readLog(ctx);
      shown = settings.panel
        ? { summary: summaryLine(log), rows: log.recent.toReversed().map(requestLine) }
        : undefined;
      kit.panels.refresh();
    };

    kit.panels.add({
      id: "cache",
      label: "Cache",
      order: 50,
      summary: () => shown?.summary,
      rows: () => shown?.rows ?? [],
    });
    pi.on("session_start", refreshPanel);
    pi.on("session_tree", refreshPanel);
    // Not turn_end, where each handler makes Pi copy the branch.
    pi.on("turn_start", refreshPanel);
    pi.on("agent_settled", refreshPanel);
    pi.on("before_agent_start", async ({ systemPromptOptions: options }) => {
      if (!settings.shortSkillList || !options.selectedTools.some((name) => name === "read" || name === "bash")) return;
      options.sections.skills = (await import("./skill-list.ts")).shortSkillList(options.skills);
    });
    kit.addCommand("cache", {
      description: "Prompt cache hit rate, misses and advice",
      subcommands: ["doctor", "fix", "panel", "skills"],
      aliases: { "cache-optimizer": "" },
      async run(args, ctx) {
        const { runCacheCommand } = await import("./command.ts");
        say(ctx, await runCacheCommand(kit, ctx, await readLog(ctx), args));
        await refreshPanel(undefined, ctx);
      },
    });
    kit.checks.push({ id: "cache", run: async (ctx) => (await import("./advice.ts")).checkCache(ctx.model) });
  },
});
