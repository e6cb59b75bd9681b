import { defineFeature } from "../../kit/feature.ts";
import { say } from "../../kit/ui/say.ts";

export const panelKeys = defineFeature({
  id: "panels",
  summary: "Opens and cycles the panels above the editor",
  defaults: {},
  schema: () => ({}),
  setup(_pi, kit) {
    const { panels } = kit;
    const next = {
      id: "panels.next",
      key: "alt+p",
      command: "panels next",
      description: "Open the next panel",
    } as const;
    kit.keys.push(next, {
      id: "panels.previous",
      key: "alt+shift+p",
      command: "panels previous",
      description: "Open the previous panel",
    });
    panels.keyHint = () => (kit.settings.isEnabled("keys") && next.key) || "/panels";

    kit.addCommand("panels", {
      description: "Open the next panel above the editor, or one by name",
      subcommands: ["next", "previous", "close"],
      run(args, ctx) {
        const word = args.toLowerCase() || "next";
        const ids = panels.visible().map(({ id }) => id);
        if (ids.length === 0) say(ctx, "No panel has anything to show.");
        else if (word === "next" || word === "previous") panels.cycle(word === "next" ? 1 : -1);
        else if (word === "close") panels.open(undefined);
        else if (ids.includes(word)) panels.open(word);
        else throw new Error(`No panel is called "${word}". Use next, previous, close, ${ids.join(", ")}.`);
      },
    });
  },
});
