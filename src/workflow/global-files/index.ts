import { defineFeature } from "../../kit/feature.ts";

export const globalFiles = defineFeature({
  id: "globalFiles",
  summary: "/rig install-global writes working rules and role files, when you ask",
  defaults: {},
  schema: () => ({}),
  setup(_pi, kit) {
    kit.addCommand("rig install-global", {
      description: "Preview, then write the working rules and role files; --skills also refreshes skills",
      aliases: { "aili-install-global-resources": "" },
      run: async (args, ctx) => (await import("./command.ts")).changeGlobalFiles("install", kit, args, ctx),
    });
    kit.addCommand("rig uninstall-global", {
      description: "Undo /rig install-global",
      run: async (args, ctx) => (await import("./command.ts")).changeGlobalFiles("uninstall", kit, args, ctx),
    });
    kit.checks.push({ id: "global-files", run: async () => (await import("./command.ts")).checkGlobalFiles() });
  },
});
