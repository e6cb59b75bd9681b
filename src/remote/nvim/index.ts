import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { errorMessage } from "../../kit/output/text.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import { say } from "../../kit/ui/say.ts";
import type { Bridge } from "./bridge.ts";

export const nvim = defineFeature({
  id: "nvim",
  summary: "A socket through which Neovim sends prompts",
  optIn: true,
  defaults: { folder: "/tmp/pi-nvim-sockets" },
  schema: () => ({
    folder: Type.String({
      minLength: 1,
      description: "Where the socket goes. pi-nvim's clients look only in the default.",
    }),
  }),
  setup(pi, kit, settings) {
    let bridge: Bridge | undefined;
    let problem = "Neovim's socket is open only in the TUI and RPC modes.";
    pi.on("session_start", async (_event, ctx) => {
      if (!ctx.hasUI || bridge) return;
      try {
        const { openBridge } = await import("./bridge.ts");
        bridge = await openBridge(resolvePath(settings.folder, ctx.cwd), ctx.cwd, pi, kit.lifetime);
      } catch (error) {
        problem = `Neovim's socket is not open: ${errorMessage(error)}`;
        say(ctx, problem, "warning");
      }
    });
    pi.on("session_shutdown", () => bridge?.close());

    kit.addCommand("nvim", {
      description: "Show Neovim's socket, and how to load the client",
      aliases: { "px:pi-nvim-info": "" },
      run(_args, ctx) {
        if (!bridge) throw new Error(problem);
        say(ctx, bridge.describe());
      },
    });
    kit.checks.push({
      id: "nvim.socket",
      async run(ctx) {
        if (bridge) return bridge.check();
        return ctx.hasUI
          ? { status: "ERROR", evidence: problem, remedy: "Correct that, then /reload." }
          : { status: "SKIP", evidence: problem, remedy: "Run /rig doctor inside Pi." };
      },
    });
  },
});
