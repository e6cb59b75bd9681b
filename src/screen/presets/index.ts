import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { EFFORTS } from "../../kit/settings/models.ts";

export const presets = defineFeature({
  id: "presets",
  summary: "Favourite pairs of model and effort, and keys that cycle them",
  defaults: { list: [] },
  schema: () => ({
    list: Type.Array(
      Type.Object(
        { model: Type.String({ pattern: "^[^/]+/.+$" }), effort: Type.Enum(EFFORTS) },
        { additionalProperties: false },
      ),
      { description: 'In order, each as { "model": "provider/id", "effort": "high" }.' },
    ),
  }),
  setup(pi, kit, settings) {
    kit.keys.push(
      { id: "presets.next", key: "ctrl+9", command: "presets next", description: "Switch to the next preset" },
      {
        id: "presets.previous",
        key: "ctrl+8",
        command: "presets previous",
        description: "Switch to the previous preset",
      },
    );
    kit.addCommand("presets", {
      description: "Choose, add and order model-and-effort presets",
      subcommands: ["next", "previous", "add"],
      state: () => `${settings.list.length} saved`,
      run: async (args, ctx) => (await import("./command.ts")).runPresets({ pi, kit, ctx }, settings.list, args),
    });
  },
});
