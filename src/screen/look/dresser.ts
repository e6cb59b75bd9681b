import type { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";
import type { Kit } from "../../kit/owners/kit.ts";
import { say } from "../../kit/ui/say.ts";
import { tuiOf } from "../session.ts";
import { animate } from "./animations.ts";
import { installFrame } from "./frame.ts";
import { drawHeader } from "./headers.ts";
import { rainOptions } from "./rain-options.ts";
import { chosenHeader, type Header, type LookSettings } from "./settings.ts";
import { playWhileWorking } from "./working.ts";

/** Puts the header, frame and indicator that the settings name on one session's screen. */
export class Dresser {
  readonly pi: ExtensionAPI;
  readonly kit: Kit;
  readonly settings: LookSettings;
  readonly #ctx: ExtensionContext;
  readonly #replay: () => void;
  #hasFrame = false;
  #appliedHeader: Header = "pi";

  constructor(pi: ExtensionAPI, kit: Kit, settings: LookSettings, ctx: ExtensionContext) {
    this.pi = pi;
    this.kit = kit;
    this.settings = settings;
    this.#ctx = ctx;
    this.#replay = playWhileWorking(pi, kit, ctx, () =>
      settings.indicator === "pi" ? undefined : animate(settings.indicator, rainOptions(settings), ctx.ui.theme),
    );
  }

  get header(): Header {
    return chosenHeader(this.settings, this.pi.getSettings());
  }

  apply(): void {
    const { settings } = this;
    // Another package's header, or the one from /builtin-header, stays until the choice changes.
    if (this.header !== this.#appliedHeader) this.showHeader(this.header);
    this.#appliedHeader = this.header;
    if (settings.frame && !this.#hasFrame) installFrame(this.kit, this.#ctx, () => settings.frame);
    this.#hasFrame ||= settings.frame;
    if (settings.indicator === "rain")
      for (const problem of rainOptions(settings).problems) say(this.#ctx, problem, "warning");
    this.#replay();
    tuiOf(this.#ctx).requestRender();
  }

  showHeader(header: Header): void {
    const create = (_tui: TUI, theme: Theme): Component => {
      let drawn: { width: number; lines: string[] } | undefined;
      return {
        render: (width) => {
          if (drawn?.width !== width) drawn = { width, lines: this.drawHeader(header, width, theme) };
          return drawn.lines;
        },
        invalidate() {
          drawn = undefined;
        },
      };
    };
    this.#ctx.ui.setHeader(header === "pi" ? undefined : create);
  }

  drawHeader(header: Header, width: number, theme: Theme): string[] {
    const paletteKey = this.kit.keys.find(({ id }) => id === "palette")?.key ?? "";
    return header === "pi" ? [] : drawHeader(header, width, theme, paletteKey);
  }
}
