import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import type { Component, KeyId, TUI } from "@earendil-works/pi-tui";
import { errorMessage, plainText } from "../output/text.ts";
import type { Lifetime } from "../owners/lifetime.ts";
import { frame, hintLines, innerWidth } from "./frame.ts";
import { CANCEL, CONFIRM, isPressed, rowsMoved } from "./keys.ts";
import { say } from "./say.ts";
import { listRows, moved, Scroll } from "./scrolling.ts";

/** A list of running things, each with a text that grows. The getters are called on every frame. */
export interface LiveListSource {
  title: string;
  /** What Enter does, for the hint. */
  openLabel: string;
  ids(): string[];
  /** One line for each of these. */
  rows(ids: string[], theme: Theme): string[];
  detail(id: string, width: number, theme: Theme): string[];
  /** The list closes while one runs, so that it can show a dialog of its own. */
  actions: { key: KeyId; label: string; run(id: string): unknown }[];
}

export interface LiveListState {
  selected?: string;
  isOpen: boolean;
}

type Action = LiveListSource["actions"][number];

/** Rows taken by the frame, the panels and the footer. */
const CHROME_ROWS = 10;
const REDRAW_MS = 500;

/** Shows the list in place of the editor until the user closes it. */
export async function showLiveList(
  ctx: ExtensionContext,
  lifetime: Lifetime,
  source: LiveListSource,
  state: LiveListState = { isOpen: false },
): Promise<void> {
  while (source.ids().length > 0) {
    const action = await ctx.ui.custom<Action | undefined>((tui, theme, _keys, done) =>
      Object.assign(new LiveList(source, state, tui, theme, done), {
        dispose: lifetime.every(REDRAW_MS, () => tui.requestRender()),
      }),
    );
    if (!action || state.selected === undefined) return;
    try {
      await action.run(state.selected);
    } catch (error) {
      say(ctx, plainText(errorMessage(error)), "error");
    }
  }
}

class LiveList implements Component {
  readonly capturesViewportInput = true;
  readonly #source: LiveListSource;
  readonly #state: LiveListState;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #done: (action: Action | undefined) => void;
  #scroll = new Scroll({ followsEnd: true });

  constructor(
    source: LiveListSource,
    state: LiveListState,
    tui: TUI,
    theme: Theme,
    done: (action: Action | undefined) => void,
  ) {
    this.#source = source;
    this.#state = state;
    this.#tui = tui;
    this.#theme = theme;
    this.#done = done;
  }

  invalidate(): void {}

  handleInput(data: string): void {
    const state = this.#state;
    const action = this.#source.actions.find(({ key }) => isPressed(data, key));
    const isBack = isPressed(data, CANCEL, "q");
    const step = rowsMoved(data, this.#height(), { takesText: action !== undefined });
    if (step !== 0) {
      this.#move(step);
    } else if (action || (isBack && !state.isOpen)) {
      this.#done(action);
    } else if (isBack || isPressed(data, CONFIRM)) {
      state.isOpen = !state.isOpen;
      this.#scroll = new Scroll({ followsEnd: true });
    }
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const source = this.#source;
    const { ids, index } = this.#selection();
    const open = this.#state.isOpen ? ids[index] : undefined;
    const lines = open === undefined ? this.#listLines(ids, index) : this.#detailLines(open, innerWidth(width));
    const hints = [
      open === undefined ? `enter ${source.openLabel}` : "↑↓ scroll",
      ...source.actions.map(({ key, label }) => `${key} ${label}`),
      open === undefined ? "esc close" : "esc back",
    ];
    return frame([...lines, ...hintLines(hints, innerWidth(width), this.#theme)], width, this.#theme);
  }

  #height(): number {
    return Math.max(3, this.#tui.terminal.rows - CHROME_ROWS);
  }

  #selection(): { ids: string[]; index: number } {
    const ids = this.#source.ids();
    const index = Math.max(0, ids.indexOf(this.#state.selected ?? ""));
    this.#state.selected = ids[index];
    return { ids, index };
  }

  #move(step: number): void {
    const { ids, index } = this.#selection();
    if (this.#state.isOpen) this.#scroll.move(step);
    else this.#state.selected = ids[moved(index, step, ids.length)];
  }

  #listLines(ids: string[], selected: number): string[] {
    const theme = this.#theme;
    const draw = (inSight: string[]): string[] => this.#source.rows(inSight, theme);
    const title = theme.bold(`${this.#source.title} ${selected + 1}/${ids.length}`);
    return [title, ...listRows({ items: ids, selected, height: this.#height(), draw }, theme)];
  }

  #detailLines(id: string, width: number): string[] {
    const lines = this.#source.detail(id, width, this.#theme);
    return [...this.#source.rows([id], this.#theme), ...this.#scroll.inSight(lines, this.#height())];
  }
}
