import { defineFeature } from "../../kit/feature.ts";

export const btw = defineFeature({
  id: "btw",
  summary: "/btw answers a side question, and leaves the history as it is",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    kit.addCommand("btw", {
      description: "Ask a side question that stays out of the history",
      run: async (question, ctx) => (await import("./answer.ts")).answerAside(pi, kit, question, ctx),
    });
  },
});
