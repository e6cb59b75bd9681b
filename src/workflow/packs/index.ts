import { defineFeature } from "../../kit/feature.ts";

export const packs = defineFeature({
  id: "packs",
  summary: "Reports the capability packs, and stops a role that lacks its own",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    for (const pack of ["web-research", "browser-qa", "artifact-runtime", "project-memory"] as const) {
      kit.checks.push({
        id: `pack.${pack}`,
        run: async ({ cwd }, signal) => (await import("./probes.ts")).PROBES[pack]({ pi, cwd, signal }),
      });
    }
    pi.on("tool_call", async ({ toolName, input }, { cwd, signal }) => {
      if (toolName !== "task" || !kit.tools.get("task")) return undefined;
      const reason = await (await import("./probes.ts")).missingCapability(input, { pi, cwd, signal });
      return reason ? { block: true, reason } : undefined;
    });
  },
});
