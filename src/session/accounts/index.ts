import { defineFeature } from "../../kit/feature.ts";

export const authBackup = defineFeature({
  id: "authBackup",
  summary: "/auth-backup keeps copies of your logins, and switches between them",
  defaults: {},
  schema: () => ({}),
  setup(_pi, kit) {
    kit.addCommand("auth-backup", {
      description: "Back up your logins, or switch to a backup",
      subcommands: ["list", "create", "overwrite", "restore", "delete"],
      run: async (args, ctx) => (await import("./command.ts")).runAuthBackupCommand(args, ctx),
    });
  },
});
