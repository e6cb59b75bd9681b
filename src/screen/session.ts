import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import type { Check } from "../kit/owners/checks.ts";

/** Runs `start` when a session opens in the terminal, and in no other mode. */
export function onTerminalStart(pi: ExtensionAPI, start: (ctx: ExtensionContext) => Promise<void> | void): void {
  pi.on("session_start", (_event, ctx) => (ctx.mode === "tui" ? start(ctx) : undefined));
}

export function requireTerminal({ mode }: ExtensionContext, command: string): void {
  if (mode !== "tui") throw new Error(`/${command} needs Pi's terminal interface. Start pi without -p or --mode.`);
}

/** Pi hands its terminal interface to a widget's factory. */
export function tuiOf({ ui }: ExtensionContext): TUI {
  let found: TUI | undefined;
  ui.setWidget("rig:probe", (tui) => {
    found = tui;
    return { render: () => [], invalidate() {} };
  });
  ui.setWidget("rig:probe", undefined);
  if (!found) throw new Error("Pi's terminal interface is not running.");
  return found;
}

/** The doctor's probe for a feature that needs a private part of Pi's terminal interface. */
export function privatePartCheck(id: string, isThere: (tui: TUI) => Promise<boolean>): Check {
  return {
    id,
    async run(ctx) {
      if (ctx.mode !== "tui")
        return { status: "SKIP", evidence: "no terminal here", remedy: "Run /rig doctor inside Pi." };
      return (await isThere(tuiOf(ctx)))
        ? { status: "PASS", evidence: "this Pi has the private parts that it needs" }
        : { status: "WARN", evidence: "this Pi is built differently, so it cannot work", remedy: "Update pi-rig." };
    },
  };
}
