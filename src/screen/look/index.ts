import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { defineFeature } from "../../kit/feature.ts";
import { say } from "../../kit/ui/say.ts";
import { requireTerminal } from "../session.ts";
import type { Dresser } from "./dresser.ts";
import { chosenHeader, lookSchema } from "./settings.ts";

export const look = defineFeature({
  id: "look",
  summary: "Headers, the editor frame and working indicators; /rig look chooses them with a theme",
  defaults: { frame: false, indicator: "pi" },
  schema: lookSchema,
  safeInProject: { header: true, frame: true, indicator: true, rainFps: true, rainDensity: true, rainAppearance: true },
  setup(pi, kit, settings) {
    let loading: Promise<Dresser> | undefined;
    const dresser = (ctx: ExtensionContext, command: string): Promise<Dresser> => {
      requireTerminal(ctx, command);
      loading ??= import("./dresser.ts").then(({ Dresser }) => new Dresser(pi, kit, settings, ctx));
      return loading;
    };
    // This follows every package's `session_start`, so the frame can go round an editor that one of them set.
    pi.on("resources_discover", async (_event, ctx) => {
      if (ctx.mode !== "tui") return;
      const isPlain =
        !settings.frame && settings.indicator === "pi" && chosenHeader(settings, pi.getSettings()) === "pi";
      if (!isPlain) (await dresser(ctx, "rig look")).apply();
    });

    kit.addCommand("rig look", {
      description: "Preview and choose a theme, header, frame and indicator together",
      state: ({ ui }) => ui.theme.name,
      run: async (args, ctx) => (await import("./choose.ts")).chooseLook(await dresser(ctx, "rig look"), args, ctx),
    });
    kit.addCommand("zentui", {
      description: "Set the editor frame, header and working indicator",
      state: () => (settings.frame ? "frame on" : "frame off"),
      run: async (_args, ctx) => (await import("./options.ts")).editLook(await dresser(ctx, "zentui"), ctx),
    });
    kit.addCommand("rose-matrix", {
      description: "Switch or tune the code rain",
      subcommands: ["status", "on", "off", "fps", "density", "appearance"],
      aliases: { "sakura-matrix": "" },
      state: () => (settings.indicator === "rain" ? "on" : "off"),
      run: async (args, ctx) => (await import("./options.ts")).tuneRain(await dresser(ctx, "rose-matrix"), args, ctx),
    });
    kit.addCommand("builtin-header", {
      description: "Bring back Pi's own header",
      async run(_args, ctx) {
        (await dresser(ctx, "builtin-header")).showHeader("pi");
        say(ctx, "Pi's header is back for this session. /zentui changes it for good.");
      },
    });
    kit.addCommand("rig fix-theme", {
      description: "Replace the theme name rem-cyberdeck in Pi's settings",
      run: async (_args, ctx) => (await import("./legacy-theme.ts")).replaceLegacyTheme(ctx),
    });
    kit.checks.push({
      id: "look",
      run: async (ctx) => (await import("./check.ts")).checkLook(pi, settings, ctx),
    });
  },
});
