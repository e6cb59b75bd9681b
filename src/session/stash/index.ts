import { defineFeature } from "../../kit/feature.ts";

const SUBCOMMANDS = ["save", "new", "pop", "list", "clear"];
const OLD_NAMES = { stash: "save", new: "new", pop: "pop", list: "list", "clear-all": "clear" };

export const stash = defineFeature({
  id: "stash",
  summary: "/stash puts a draft aside, and brings it back",
  defaults: {},
  schema: () => ({}),
  setup(_pi, kit) {
    kit.addCommand("stash", {
      description: "Put a draft aside, or bring one back",
      subcommands: SUBCOMMANDS,
      aliases: Object.fromEntries(Object.entries(OLD_NAMES).map(([old, name]) => [`px:prompt-stash.${old}`, name])),
      run: async (args, ctx) => (await import("./command.ts")).runStashCommand(args, ctx),
    });
    kit.keys.push({
      id: "stash",
      key: "alt+s",
      command: "stash",
      description: "Stash the draft; with an empty editor, list the stashes",
    });
  },
});
