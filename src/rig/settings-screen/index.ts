import { defineFeature } from "../../kit/feature.ts";

export const settingsScreen = defineFeature({
  id: "rig",
  summary: "The /rig screen",
  defaults: {},
  schema: () => ({}),
  setup(_pi, kit) {
    kit.addCommand("rig", {
      description: "Switch the rig's features on and off",
      subcommands: ["list", "on", "off"],
      run: async (args, ctx) => (await import("./command.ts")).runRigCommand(kit, args, ctx),
    });
    kit.addCommand("rig trust", {
      description: "Review the project settings that need your consent",
      run: async (_args, ctx) => (await import("./trust.ts")).reviewProjectSettings(kit, ctx),
    });
  },
});
