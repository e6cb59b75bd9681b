import { getDocsPath } from "@earendil-works/pi-coding-agent";
import { defineFeature } from "../../kit/feature.ts";

export const piDocs = defineFeature({
  id: "piDocs",
  summary: "Replaces Pi's long documentation block in the prompt with a pointer",
  defaults: {},
  schema: () => ({}),
  setup(pi) {
    if (/^(false|no|n|0)$/i.test(process.env.PI_NO_REFLECTION?.trim() ?? "")) return;
    pi.on("before_agent_start", ({ systemPromptOptions }) => {
      // A custom prompt has no documentation block to replace.
      if (systemPromptOptions.customPrompt) return;
      systemPromptOptions.sections.docs = `On Pi itself, read ${getDocsPath()}/index.md`;
    });
  },
});
