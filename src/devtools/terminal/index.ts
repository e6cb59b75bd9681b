import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";

export const interactiveShell = defineFeature({
  id: "interactiveShell",
  summary: "Gives your ! commands the real terminal when they need it",
  defaults: { programs: [] },
  schema: () => ({
    programs: Type.Array(Type.String(), { description: "More programs that always get the real terminal." }),
  }),
  safeInProject: { programs: true },
  setup(pi, _kit, settings) {
    pi.on("user_bash", async (event, ctx) =>
      (await import("./hand-over.ts")).runIfInteractive(event, settings.programs, ctx),
    );
  },
});
