import { getDocsPath, getReadmePath } from "@earendil-works/pi-coding-agent";
import { defineFeature } from "../../kit/feature.ts";

export const piDocs = defineFeature({
  id: "piDocs",
  summary: "Moves Pi's long documentation block from the prompt to the pi-docs skill",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    if (isSwitchedOff(process.env)) return;
    let basePrompt = "";
    let pointer = "";
    pi.on("session_start", (_event, ctx) => {
      // Until a run starts, this is the prompt as Pi alone would build it.
      basePrompt = ctx.getSystemPrompt();
      const text = /^<docs>\n(.*?)\n<\/docs>$/ms.exec(basePrompt)?.[1];
      if (!text) return;
      const description = "Where Pi's own documentation is: extensions, SDK, themes, skills, settings";
      const isOffered = kit.ports.skills?.offer({ name: "pi-docs", description, path: getReadmePath(), text });
      const canLoad = isOffered && pi.getActiveTools().some((name) => name === "use_tool" || name === "skill");
      pointer = `On Pi itself, ${canLoad ? "load the skill pi-docs" : `read ${getDocsPath()}/index.md`}`;
    });
    kit.addSection("docs", () => pointer);
    kit.checks.push({ id: "skills.pi-docs", run: async () => (await import("./check.ts")).checkPiDocs(basePrompt) });
  },
});

function isSwitchedOff({ PI_NO_REFLECTION = "", PI_BETTER_SKILLS_NO_PI_DOCS = "" }: NodeJS.ProcessEnv): boolean {
  return (
    /^(false|no|n|0)$/i.test(PI_NO_REFLECTION.trim()) ||
    !/^(0|false|no|off|)$/i.test(PI_BETTER_SKILLS_NO_PI_DOCS.trim())
  );
}
