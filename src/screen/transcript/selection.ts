import type { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, compositeTuiLine, matchesKey, type TUI, TuiAltScreen } from "@earendil-works/pi-tui";
import {
  canReadTranscript,
  isExpandable,
  type ShownEntry,
  shownEntries,
  toggleExpanded,
} from "../../kit/pi-internals/transcript.ts";
import { tuiOf } from "../session.ts";
import type { Step } from "./index.ts";

const NOTICE_MS = 1500;

/** The one selected entry of a session's transcript. */
export class Selection {
  readonly #tui: TUI;
  readonly #theme: Theme;
  #selected: { component: Component; unmark(): void } | undefined;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
    this.#tui = tuiOf(ctx);
    this.#theme = ctx.ui.theme;
    pi.on("input", ({ source }) => void (source === "interactive" && this.#release()));
    pi.on("ui_prompt_start", () => this.#release());
    ctx.ui.onTerminalInput((data) => {
      if (!this.#selected || !matchesKey(data, "escape")) return undefined;
      this.#release();
      // The same Escape would stop the agent.
      return { consume: !ctx.isIdle() };
    });
  }

  take(step: Step): void {
    const tui = this.#tui;
    if (!(tui instanceof TuiAltScreen))
      throw new Error("Selecting entries needs the fullscreen mode. Choose it in /settings.");
    if (!canReadTranscript(tui))
      throw new Error("Selecting entries cannot work with this version of Pi. Update pi-rig.");
    const entries = shownEntries(tui);
    const index = this.#indexAfter(step, entries, tui);
    const entry = entries[index];
    if (!entry) {
      if (step === "next" && this.#selected) this.#release();
      else tui.flash(step === "toggle" ? "Nothing to expand" : "No more entries", NOTICE_MS);
      return;
    }
    this.#selected?.unmark();
    this.#selected = {
      component: entry.component,
      unmark: mark(entry.component, ` ${index + 1}/${entries.length} `, this.#theme),
    };
    if (step === "toggle") toggleExpanded(entry.component);
    // Scrolling stops at the end of the last layout, which must first know the new height.
    tui.renderNow();
    tui.scrollBy(entry.top - tui.viewportTop);
    if (step === "toggle" && !isExpandable(entry.component)) tui.flash("Nothing to expand", NOTICE_MS);
  }

  #indexAfter(step: Step, entries: ShownEntry[], tui: TuiAltScreen): number {
    const current = entries.findIndex(({ component }) => component === this.#selected?.component);
    if (step === "first" || step === "last") return step === "first" ? 0 : entries.length - 1;
    if (current >= 0) return { previous: Math.max(0, current - 1), next: current + 1, toggle: current }[step];
    if (step === "toggle") return entries.findLastIndex(({ component }) => isExpandable(component));
    return tui.isFollowingOutput
      ? entries.length - 1
      : entries.findIndex(({ top, height }) => top + height > tui.viewportTop);
  }

  #release(): void {
    if (!this.#selected) return;
    this.#selected.unmark();
    this.#selected = undefined;
    if (this.#tui instanceof TuiAltScreen) this.#tui.scrollToBottom();
    this.#tui.requestRender();
  }
}

/** Draws a bar down the entry's left edge, and its position at the top right. Returns a function that removes them. */
function mark(component: Component, position: string, theme: Theme): () => void {
  const { render } = component;
  let drawn: { from: readonly string[]; lines: string[] } | undefined;
  component.render = (width) => {
    const from = render.call(component, width);
    if (drawn?.from === from) return drawn.lines;
    const bar = theme.fg("accent", "▌");
    const chip = theme.inverse(theme.fg("accent", position));
    const lines = from.map((line) => compositeTuiLine(line, bar, 0, 1, width));
    // An entry starts with a blank row, so the chip hides nothing.
    lines[0] = compositeTuiLine(lines[0] ?? "", chip, Math.max(0, width - position.length - 1), position.length, width);
    drawn = { from, lines };
    return lines;
  };
  return () => {
    component.render = render;
  };
}
