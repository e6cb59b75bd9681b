import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { isRecord, oneLine } from "../../kit/output/text.ts";
import { say } from "../../kit/ui/say.ts";

/** Pi writes its own title when the name or the session changes; ours must come after. */
const AFTER_PI_MS = 100;

export const sessionName = defineFeature({
  id: "sessionName",
  summary: "/session-name, and automatic names if you want them",
  defaults: { auto: false, ghosttyTab: true },
  schema: () => ({
    auto: Type.Boolean({ description: "After the first reply, have the model name the session: one short request." }),
    ghosttyTab: Type.Boolean({ description: "With auto, keep Ghostty's tab label in step with the name." }),
  }),
  setup(pi, kit, settings) {
    kit.addCommand("session-name", {
      description: "Show or set the session's name",
      run(name, ctx) {
        if (name) pi.setSessionName(oneLine(name));
        const current = pi.getSessionName();
        say(ctx, current ? `Session: ${oneLine(current)}` : "This session has no name. Use /session-name <name>.");
      },
    });

    pi.on("session_start", (_event, ctx) => {
      const { auto, ghosttyTab } = { ...settings, ...fromPiSettings(pi.getSettings()) };
      if (!auto || !ctx.hasUI) return;
      const stopWaiting = pi.on("agent_settled", ({ aborted }) => {
        if (aborted) return;
        stopWaiting();
        kit.lifetime.background(async () => (await import("./auto.ts")).nameSession(pi, kit.lifetime, ctx));
      });
      if (!ghosttyTab || ctx.mode !== "tui") return;
      const label = (): void =>
        void kit.lifetime.after(AFTER_PI_MS, async () => (await import("./auto.ts")).labelTab(pi, ctx));
      pi.on("session_info_changed", label);
      pi.on("turn_start", label);
      label();
    });
  },
});

/** `sessionAutoName` in Pi's own settings: a switch, or `{ enabled, ghosttyTab }`. */
function fromPiSettings(settings: object): { auto?: boolean; ghosttyTab?: boolean } {
  const value = "sessionAutoName" in settings ? settings.sessionAutoName : undefined;
  if (typeof value === "boolean") return { auto: value };
  return isRecord(value) ? { auto: value.enabled === true, ghosttyTab: value.ghosttyTab !== false } : {};
}
