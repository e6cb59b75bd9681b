import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { onTerminalStart, privatePartCheck, requireTerminal } from "../session.ts";
import { BIAS, DEFAULT_COLUMN, WIDTH } from "./column.ts";
import type { Focus } from "./focus.ts";

export const focus = defineFeature({
  id: "focus",
  summary: "/focus keeps Pi in a reading column on a wide screen",
  defaults: DEFAULT_COLUMN,
  schema: () => ({
    on: Type.Boolean({ description: "Start in the column." }),
    width: Type.Integer({ ...WIDTH, description: "In columns." }),
    bias: Type.Integer({ ...BIAS, description: "From -100, flush left, through 0, centred, to 100." }),
  }),
  setup(pi, kit, settings) {
    let focused: Focus | undefined;
    const load = async (ctx: ExtensionContext): Promise<Focus> => {
      const { Focus } = await import("./focus.ts");
      focused ??= new Focus(kit.lifetime, ctx, settings);
      return focused;
    };
    onTerminalStart(pi, async (ctx) => {
      // Where Pi lacks the part, the screen stays as it is and the doctor says why.
      if (settings.on) (await load(ctx)).show(settings);
    });
    kit.addCommand("focus", {
      description: "Keep Pi in a reading column; -s for this session only",
      subcommands: ["on", "off", "set", "bias", "config", "status"],
      aliases: { "px:focus": "" },
      state: () => (focused?.column.on ? `${focused.column.width} columns` : "off"),
      async run(args, ctx) {
        requireTerminal(ctx, "focus");
        await (await import("./command.ts")).runFocus(kit, await load(ctx), args, ctx);
      },
    });
    kit.checks.push(
      privatePartCheck("focus", async (tui) =>
        (await import("../../kit/pi-internals/reading-column.ts")).canSetColumn(tui),
      ),
    );
  },
});
