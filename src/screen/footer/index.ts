import { defineFeature } from "../../kit/feature.ts";
import { onTerminalStart } from "../session.ts";
import { footerDefaults, footerSchema } from "./settings.ts";

export const footer = defineFeature({
  id: "footer",
  summary: "One footer: branch and diff, pull request, model, context, cost, mode and quota",
  defaults: footerDefaults,
  schema: footerSchema,
  setup(pi, kit, settings) {
    onTerminalStart(pi, async (ctx) => (await import("./footer.ts")).showFooter(pi, kit, settings, ctx));
    kit.checks.push({
      id: "footer",
      run: async (ctx, signal) => (await import("./check.ts")).checkFooter(settings, ctx, signal),
    });
  },
});
