import { defineFeature } from "../../kit/feature.ts";

export const exportDialogue = defineFeature({
  id: "export",
  summary: "/xp exports this branch under a dated title",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    kit.addCommand("xp", {
      description: "Export this branch as JSONL, under a dated title",
      run: async (title, ctx) => (await import("./export.ts")).exportBranch(pi, title, kit.lifetime.signal, ctx),
    });
  },
});
