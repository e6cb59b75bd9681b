import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import type { Gust } from "./command.ts";

export interface GustSettings {
  command: string[];
  model: string;
}

export const gust = defineFeature({
  id: "gust",
  summary: "/gust browses Gust's comment threads and sets agents on them",
  optIn: true,
  defaults: { command: ["gust"], model: "" },
  schema: () => ({
    command: Type.Array(Type.String({ minLength: 1 }), {
      minItems: 1,
      description: 'How to run Gust, such as ["go", "tool", "gust"]. GUST_CMD comes first.',
    }),
    model: Type.String({ description: "The model of new workers, as provider/model. Empty is the chat's." }),
  }),
  setup(pi, kit, settings) {
    let loaded: Gust | undefined;
    kit.addCommand("gust", {
      description: "Browse Gust's comment threads, and set agents on them",
      subcommands: ["status", "list", "model", "process", "hold"],
      aliases: { "px:gust": "" },
      async run(args, ctx) {
        const { createGust, runGust } = await import("./command.ts");
        loaded ??= createGust(pi, kit, settings, ctx.cwd);
        await runGust(loaded, args, ctx);
      },
    });
    kit.checks.push({
      id: "gust.comments",
      run: async (ctx, signal) => (await import("./client.ts")).checkGust(settings, ctx.cwd, signal),
    });
  },
});
