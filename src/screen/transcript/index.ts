import { defineFeature } from "../../kit/feature.ts";
import { privatePartCheck, requireTerminal } from "../session.ts";
import type { Selection } from "./selection.ts";

const KEYS = [
  ["previous", "alt+pageUp", "Select the previous entry"],
  ["next", "alt+pageDown", "Select the next entry"],
  ["first", "alt+home", "Select the first entry"],
  ["last", "alt+end", "Select the last entry"],
  ["toggle", "alt+o", "Expand or collapse the selected entry"],
] as const;

export type Step = (typeof KEYS)[number][0];

export const transcript = defineFeature({
  id: "transcript",
  summary: "Keys that select, scroll to and expand one entry of the transcript",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    const steps = KEYS.map(([step]) => step);
    for (const [step, key, description] of KEYS)
      kit.keys.push({ id: `entry.${step}`, key, command: `entry ${step}`, description });
    let selection: Selection | undefined;
    kit.addCommand("entry", {
      description: "Select, scroll to and expand an entry of the transcript",
      subcommands: steps,
      async run(args, ctx) {
        requireTerminal(ctx, "entry");
        const step = steps.find((known) => known === (args.toLowerCase() || "previous"));
        if (!step) throw new Error(`Use /entry ${steps.join(" | ")}.`);
        const { Selection } = await import("./selection.ts");
        selection ??= new Selection(pi, ctx);
        selection.take(step);
      },
    });
    kit.checks.push(
      privatePartCheck("transcript", async (tui) =>
        (await import("../../kit/pi-internals/transcript.ts")).canReadTranscript(tui),
      ),
    );
  },
});
