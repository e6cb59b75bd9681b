import { defineFeature } from "../../kit/feature.ts";

export const notes = defineFeature({
  id: "notes",
  summary: "/notes keeps Markdown notes, which the model never sees",
  defaults: {},
  schema: () => ({}),
  setup(_pi, kit) {
    kit.addCommand("notes", {
      description: "Write a note, or browse them with list",
      subcommands: ["list"],
      aliases: { "px:notes": "", "px:notes:list": "list" },
      run: async (args, ctx) => (await import("./command.ts")).runNotesCommand(args, kit.lifetime, ctx),
    });
  },
});
