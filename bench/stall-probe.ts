/** A Pi extension. `/stall` reports the event loop's longest pause since the first turn after the last report. */
export const STALL_PROBE = `
import { monitorEventLoopDelay } from "node:perf_hooks";
export default (pi) => {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  pi.on("turn_start", () => void delay.enable());
  pi.registerCommand("stall", {
    handler: async (_args, ctx) => {
      ctx.ui.notify(String(delay.max / 1e6));
      delay.disable();
      delay.reset();
    },
  });
};`;
