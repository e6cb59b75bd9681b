import type { Kit } from "../../kit/owners/kit.ts";
import type { ManagedProcess } from "./managed.ts";
import { processRows } from "./report.ts";
import type { ProcSettings } from "./settings.ts";
import { processTable } from "./table.ts";

const TICK_MS = 1000;

/** Adds the Processes panel, which ticks only while it shows. Returns a function to call on a change. */
export function showPanel({ panels, lifetime }: Kit, settings: ProcSettings): () => void {
  const shown = (): ManagedProcess[] =>
    [...processTable.values()].filter(
      ({ endedAt }) => endedAt === undefined || Date.now() - endedAt < settings.exitedRetentionMs,
    );
  panels.add({
    id: "processes",
    label: "Processes",
    order: 20,
    summary(theme) {
      const processes = shown();
      if (processes.length <= 1) return processRows(processes, "user", theme)[0];
      return theme.fg("muted", processes.map(({ name, state }) => `${name} ${state}`).join(" · "));
    },
    rows: (theme) => processRows(shown(), "user", theme),
  });

  let stopTicking: (() => void) | undefined;
  const redraw = (): void => {
    stopTicking?.();
    if (shown().length > 0 && lifetime.ctx?.hasUI) stopTicking = lifetime.after(TICK_MS, redraw);
    panels.refresh();
  };
  return redraw;
}
