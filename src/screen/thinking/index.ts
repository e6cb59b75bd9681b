import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { EFFORTS } from "../../kit/settings/models.ts";

export const thinking = defineFeature({
  id: "thinking",
  summary: "Favourite thinking levels, and a key that cycles them",
  defaults: { favourites: [] },
  schema: () => ({
    favourites: Type.Array(Type.Enum(EFFORTS), { description: "The levels that /effort cycle visits." }),
  }),
  setup(pi, kit, settings) {
    kit.keys.push(
      { id: "thinking.pick", key: "ctrl+alt+t", command: "effort", description: "Choose a thinking level" },
      {
        id: "thinking.cycle",
        key: "alt+t",
        command: "effort cycle",
        description: "Switch to the next favourite level",
      },
    );
    kit.addCommand("effort", {
      description: "Choose a thinking level, and mark favourites",
      subcommands: ["cycle", ...EFFORTS],
      state: () => pi.getThinkingLevel(),
      run: async (args, ctx) => (await import("./command.ts")).runEffort(pi, kit, settings.favourites, args, ctx),
    });
  },
});
