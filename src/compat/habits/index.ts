import { defineFeature } from "../../kit/feature.ts";
import { mendCalls } from "./calls/index.ts";
import { answerCommands } from "./commands/index.ts";
import { addPatchTool } from "./patch/index.ts";

export const habits = defineFeature({
  id: "habits",
  summary: "Takes calls as other agents spell them, and /help, /init, /clear and /review",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    mendCalls(pi, kit);
    addPatchTool(kit);
    answerCommands(pi, kit);
  },
});
