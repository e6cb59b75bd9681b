import { defineFeature } from "../../kit/feature.ts";
import { onTerminalStart } from "../session.ts";

export const docsPanel = defineFeature({
  id: "docsPanel",
  summary: "Lists the changed files under docs/ above the editor",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    onTerminalStart(pi, async ({ cwd }) => (await import("./panel.ts")).showDocsPanel(pi, kit, cwd));
  },
});
