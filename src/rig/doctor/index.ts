import { defineFeature } from "../../kit/feature.ts";
import { say } from "../../kit/ui/say.ts";

export const doctor = defineFeature({
  id: "doctor",
  summary: "/rig doctor probes the installation and says how to mend it",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    kit.addCommand("rig doctor", {
      description: "Check the installation; --json for a program",
      aliases: { "aili-doctor": "" },
      async run(args, ctx) {
        if (args !== "" && args !== "--json") throw new Error("Use /rig doctor or /rig doctor --json.");
        const { installationChecks } = await import("./installation.ts");
        const { formatReport, runChecks } = await import("./report.ts");
        const report = await runChecks([...installationChecks(pi, kit), ...kit.checks], ctx, kit.lifetime.signal);
        if (kit.lifetime.signal.aborted) return;
        if (report.status === "ERROR" && !ctx.hasUI) process.exitCode = 1;
        say(
          ctx,
          args ? JSON.stringify(report, null, 2) : formatReport(report, ctx.mode === "tui" ? ctx.ui.theme : undefined),
        );
      },
    });
  },
});
