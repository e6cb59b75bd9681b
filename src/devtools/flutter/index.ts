import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";

export const flutter = defineFeature({
  id: "flutter",
  summary: "/flutter runs an app, with keys for hot reload and restart",
  defaults: { workdir: "" },
  schema: () => ({
    workdir: Type.String({ description: "The app's folder, from the project; the project itself if empty." }),
  }),
  safeInProject: { workdir: isInProject },
  setup(_pi, kit, settings) {
    kit.addCommand("flutter", {
      description: "Run a Flutter app, with hot reload",
      subcommands: ["run", "reload", "restart", "stop", "status", "env", "doctor"],
      aliases: { "px:flutter": "" },
      run: async (args, ctx) => (await import("./command.ts")).runFlutterCommand(kit, settings.workdir, args, ctx),
    });
    kit.keys.push(
      { id: "flutter.reload", key: "alt+r", command: "flutter reload", description: "Flutter hot reload" },
      { id: "flutter.restart", key: "alt+shift+r", command: "flutter restart", description: "Flutter hot restart" },
    );
    kit.checks.push({
      id: "flutter",
      run: async (_ctx, signal) => (await import("./command.ts")).checkFlutter(signal),
    });
  },
});

function isInProject(folder: string): boolean {
  return !/^([~/\\@]|\w+:)|(^|[/\\])\.\.([/\\]|$)/.test(folder);
}
