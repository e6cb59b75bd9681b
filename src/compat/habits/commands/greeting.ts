import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";
import type { Kit } from "../../../kit/owners/kit.ts";

const WIDGET_KEY = "rig:greeting";

export function sandboxState({ ports: { guard } }: Kit): string {
  const why = guard ? guard.whyNoSandbox() : "the guard is off";
  return why ? `Sandbox off (${why})` : "Sandbox on";
}

/** One line above the editor, until work starts. A notice would be replaced by the next one. */
export function greet(pi: ExtensionAPI, kit: Kit, { ui, sessionManager }: ExtensionContext): void {
  if (pi.getSettings().quietStartup || sessionManager.getBranch().some(({ type }) => type === "message")) return;
  ui.setWidget(WIDGET_KEY, () => ({
    render(width) {
      if (!kit.lifetime.ctx) return [];
      return [truncateToWidth(ui.theme.fg("dim", ` ${sandboxState(kit)} · /help for the essentials`), width, "…")];
    },
    invalidate() {},
  }));
  const stopListening = pi.on("agent_start", () => {
    stopListening();
    ui.setWidget(WIDGET_KEY, undefined);
  });
}
