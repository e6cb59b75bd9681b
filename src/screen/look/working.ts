import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../../kit/owners/kit.ts";
import { sharedIn } from "../shared.ts";
import type { Animation } from "./animations.ts";

const WIDGET_KEY = "rig:working";
/** A shorter terminal needs its rows for the transcript. */
const MIN_TERMINAL_ROWS = 16;

/** Plays what `choose` gives while the agent works and no question is open. Returns a function that chooses again. */
export function playWhileWorking(
  pi: ExtensionAPI,
  kit: Kit,
  ctx: ExtensionContext,
  choose: () => Animation | undefined,
): () => void {
  const state = { isWorking: !ctx.isIdle(), isAsking: false };
  let stop: (() => void) | undefined;
  const update = (change: Partial<typeof state>): void => {
    Object.assign(state, change);
    if (kit.lifetime.signal.aborted) return;
    stop?.();
    const animation = state.isWorking && !state.isAsking ? choose() : undefined;
    stop = animation && play(animation, kit, ctx);
  };
  pi.on("agent_start", () => update({ isWorking: true }));
  pi.on("agent_settled", () => update({ isWorking: false }));
  pi.on("ui_prompt_start", () => update({ isAsking: true }));
  pi.on("ui_prompt_end", () => update({ isAsking: false }));
  return () => update({});
}

function play({ fps, label, rows }: Animation, kit: Kit, { ui }: ExtensionContext): () => void {
  const shared = sharedIn(kit);
  let seconds = 0;
  const tick = (): void => {
    seconds += 1 / fps;
    shared.beat = Math.floor(seconds * 2);
    ui.setWorkingMessage(label(seconds));
  };
  // Pi's spinner would draw frames of its own between ours.
  ui.setWorkingIndicator({ frames: [] });
  tick();
  if (rows) {
    ui.setWidget(WIDGET_KEY, (tui) => ({
      render: (width) => (tui.terminal.rows < MIN_TERMINAL_ROWS ? [] : rows(width, seconds)),
      invalidate() {},
    }));
  }
  const cancel = kit.lifetime.every(1000 / fps, tick);
  return () => {
    cancel();
    shared.beat = undefined;
    ui.setWidget(WIDGET_KEY, undefined);
    ui.setWorkingMessage();
    ui.setWorkingIndicator();
  };
}
