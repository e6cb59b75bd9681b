import { defineFeature } from "../../kit/feature.ts";

export const palette = defineFeature({
  id: "palette",
  summary: "A searchable list of every action, with its state and key",
  defaults: {},
  schema: () => ({}),
  setup(_pi, kit) {
    kit.keys.push({ id: "palette", key: "ctrl+,", command: "rig actions", description: "Open the palette" });
    kit.addCommand("rig actions", {
      description: "Search every action of the rig",
      run: async (args, ctx) => (await import("./palette.ts")).showPalette(kit, args, ctx),
    });
  },
});
