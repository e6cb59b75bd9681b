import { getDocsPath } from "@earendil-works/pi-coding-agent";
import { defineFeature } from "../../kit/feature.ts";

export const piDocs = defineFeature({
  id: "piDocs",
  summary: "Replaces Pi's long documentation block in the prompt with a pointer",
  defaults: {},
  schema: () => ({}),
  setup(_pi, kit) {
    if (/^(false|no|n|0)$/i.test(process.env.PI_NO_REFLECTION?.trim() ?? "")) return;
    // A custom prompt has no documentation block to replace.
    kit.addSection("docs", ({ customPrompt }) => (customPrompt ? "" : `On Pi itself, read ${getDocsPath()}/index.md`));
  },
});
