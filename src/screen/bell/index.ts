import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { say } from "../../kit/ui/say.ts";
import { onTerminalStart, requireTerminal } from "../session.ts";

/** A dialog this soon after a key is one that the user opened. */
const AT_THE_KEYBOARD_MS = 1500;

export const bell = defineFeature({
  id: "bell",
  summary: "Rings the terminal's bell when Pi has finished or needs an answer",
  defaults: { muted: false, cooldownSeconds: 1 },
  schema: () => ({
    muted: Type.Boolean({ description: "Set by /bell off." }),
    cooldownSeconds: Type.Number({ minimum: 0, description: "The least time between two rings." }),
  }),
  setup(pi, kit, settings) {
    let rungAt = Number.NEGATIVE_INFINITY;
    let typedAt = Number.NEGATIVE_INFINITY;
    const ring = (): void => {
      rungAt = performance.now();
      if (process.stdout.isTTY) process.stdout.write("\x07");
    };
    const ringUnlessQuiet = (): void => {
      if (!settings.muted && performance.now() - rungAt >= settings.cooldownSeconds * 1000) ring();
    };
    onTerminalStart(pi, ({ ui }) => {
      ui.onTerminalInput(() => {
        typedAt = performance.now();
        return undefined;
      });
      pi.on("agent_settled", ({ aborted }) => (aborted ? undefined : ringUnlessQuiet()));
      pi.on("ui_prompt_start", () =>
        performance.now() - typedAt < AT_THE_KEYBOARD_MS ? undefined : ringUnlessQuiet(),
      );
    });

    const state = (): string => (settings.muted ? "off" : "on");
    kit.addCommand("bell", {
      description: "Switch the bell on or off, or try it",
      subcommands: ["on", "off", "toggle", "status", "test"],
      aliases: { "px:attension-core-test": "test", "px:pi-ui-bell": "" },
      state,
      async run(args, ctx) {
        const word = args.toLowerCase() || "toggle";
        if (word === "test") {
          requireTerminal(ctx, "bell test");
          ring();
          return say(ctx, "Rang the bell. If nothing happened, check the terminal's bell setting.");
        }
        const muted = new Map([
          ["on", false],
          ["off", true],
          ["toggle", !settings.muted],
        ]).get(word);
        if (muted !== undefined) await (await import("../save.ts")).saveSettings(kit, ctx, "bell", { muted });
        else if (word !== "status") throw new Error("Use /bell on | off | toggle | status | test.");
        say(ctx, `The bell is ${state()}.`);
      },
    });
  },
});
