import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, type KeyId, matchesKey, type TUI, truncateToWidth } from "@earendil-works/pi-tui";
import type { Lifetime } from "./lifetime.ts";
import { say } from "./say.ts";
import { errorMessage, plainText } from "./text.ts";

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
  /** The first line of the text shown; undefined follows the end. */
  #top: number | undefined;
  #lineCount = 0;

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
    const action = this.#source.actions.find(({ key }) => matchesKey(data, key));
    const isBack = matchesKey(data, "escape") || matchesKey(data, "ctrl+c") || matchesKey(data, "q");
    if (action || (isBack && !this.#state.isOpen)) {
      this.#done(action);
    } else if (isBack || matchesKey(data, "enter")) {
      this.#state.isOpen = !this.#state.isOpen;
      this.#top = undefined;
    } else {
      const steps = { up: -1, k: -1, down: 1, j: 1, pageUp: -this.#height(), pageDown: this.#height() } as const;
      this.#move(Object.entries(steps).find(([key]) => matchesKey(data, key as keyof typeof steps))?.[1] ?? 0);
    }
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const [theme, source] = [this.#theme, this.#source];
    const { ids, index } = this.#selection();
    const open = this.#state.isOpen ? ids[index] : undefined;
    const lines =
      open === undefined
        ? [theme.bold(`${source.title} ${index + 1}/${ids.length}`), ...this.#listLines(ids, index)]
        : [...source.rows([open], theme), ...this.#detailLines(open, Math.max(1, width - 2))];
    const hints = [
      open === undefined ? `enter ${source.openLabel}` : "↑↓ scroll",
      ...source.actions.map(({ key, label }) => `${key} ${label}`),
      open === undefined ? "esc close" : "esc back",
    ];
    const border = theme.fg("border", "─".repeat(width));
    const inside = [...lines, theme.fg("dim", hints.join(" · "))];
    return [border, ...inside.map((line) => truncateToWidth(` ${line}`, width, "…")), border];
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
    if (this.#state.isOpen) {
      const last = Math.max(0, this.#lineCount - this.#height());
      const top = Math.max(0, (this.#top ?? last) + step);
      this.#top = top >= last ? undefined : top;
    } else {
      const { ids, index } = this.#selection();
      this.#state.selected = ids[Math.min(ids.length - 1, Math.max(0, index + step))];
    }
  }

  #listLines(ids: string[], index: number): string[] {
    const first = Math.max(0, Math.min(index - Math.floor(this.#height() / 2), ids.length - this.#height()));
    const rows = this.#source.rows(ids.slice(first, first + this.#height()), this.#theme);
    return rows.map((row, offset) => `${first + offset === index ? this.#theme.fg("accent", "→") : " "} ${row}`);
  }

  #detailLines(id: string, width: number): string[] {
    const lines = this.#source.detail(id, width, this.#theme);
    this.#lineCount = lines.length;
    const top = this.#top ?? Math.max(0, lines.length - this.#height());
    return lines.slice(top, top + this.#height());
  }
}
