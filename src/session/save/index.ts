import { defineFeature } from "../../kit/feature.ts";

export const save = defineFeature({
  id: "save",
  summary: "/save writes the last reply to a Markdown file",
  defaults: {},
  schema: () => ({}),
  setup(_pi, kit) {
    kit.addCommand("save", {
      description: "Write the last reply to a Markdown file",
      aliases: { "px:save": "" },
      run: async (path, ctx) => (await import("./save.ts")).saveLastReply(path, ctx),
    });
  },
});
