import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  Input,
  type KeyId,
  matchesKey,
  type TUI,
  truncateToWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { alignColumns } from "../kit/columns.ts";

export interface MenuControls<Result> {
  close(result: Result): void;
  /** Moves the cursor by so many rows. */
  move(step: number): void;
}

/** A list whose keys change it in place. The getters are called on every frame. */
export interface Menu<Item, Result> {
  title: string;
  /** Typing filters it, so its actions cannot use letters. */
  searchable?: boolean;
  start?: number;
  items(query: string): Item[];
  cells(item: Item, theme: Theme): string[];
  /** Lines below the list; those past `room` are cut. */
  detail?(item: Item, width: number, room: number, theme: Theme): string[];
  onOpen?(tui: TUI): void;
  onMove?(item: Item): void;
  actions: { keys: KeyId[]; hint?: string; run(item: Item, controls: MenuControls<Result>): void }[];
}

/** The two borders, the footer and the gap above the editor. */
const CHROME_ROWS = 7;
const MAX_LIST_ROWS = 14;
const MIN_DETAIL_ROWS = 2;

/** Shows it in place of the editor. Undefined when the user leaves with Escape. */
export function showMenu<Item, Result>(ctx: ExtensionContext, menu: Menu<Item, Result>): Promise<Result | undefined> {
  return ctx.ui.custom<Result | undefined>((tui, theme, _keys, done) => new MenuView(menu, tui, theme, done));
}

class MenuView<Item, Result> implements Component {
  readonly capturesViewportInput = true;
  readonly #menu: Menu<Item, Result>;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #done: (result: Result | undefined) => void;
  readonly #search = new Input();
  #index: number;

  constructor(menu: Menu<Item, Result>, tui: TUI, theme: Theme, done: (result: Result | undefined) => void) {
    this.#menu = menu;
    this.#tui = tui;
    this.#theme = theme;
    this.#done = done;
    this.#index = Math.max(0, menu.start ?? 0);
    this.#search.focused = true;
    menu.onOpen?.(tui);
  }

  invalidate(): void {}

  handleInput(data: string): void {
    const menu = this.#menu;
    const pressed = (...keys: KeyId[]): boolean => keys.some((key) => matchesKey(data, key));
    const action = menu.actions.find(({ keys }) => pressed(...keys));
    const item = this.#items()[this.#index];
    const steps = { up: -1, down: 1, pageUp: -10, pageDown: 10, ...(menu.searchable ? {} : { k: -1, j: 1 }) };
    const step = Object.entries(steps).find(([key]) => pressed(key as KeyId))?.[1];
    if (pressed("escape", "ctrl+c")) this.#done(undefined);
    else if (action && item !== undefined) action.run(item, { close: this.#done, move: (by) => this.#move(by) });
    else if (step) this.#move(step);
    else if (menu.searchable) {
      this.#search.handleInput(data);
      this.#index = 0;
    }
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const [menu, theme, items] = [this.#menu, this.#theme, this.#items()];
    const inner = Math.max(1, width - 2);
    const hint = [...menu.actions.flatMap((action) => action.hint ?? []), "esc close"].join(" · ");
    const hints = wrapTextWithAnsi(theme.fg("dim", hint), inner);
    const search = menu.searchable ? this.#search.render(inner) : [];
    const room = this.#tui.terminal.rows - CHROME_ROWS - 1 - search.length - hints.length;
    const height = Math.max(3, Math.min(MAX_LIST_ROWS, room - (menu.detail ? MIN_DETAIL_ROWS : 0)));
    const first = Math.max(0, Math.min(this.#index - Math.floor(height / 2), items.length - height));
    const rows = alignColumns(items.map((item) => menu.cells(item, theme)))
      .map((row, index) => (index === this.#index ? `${theme.fg("accent", "→")} ${theme.bold(row)}` : `  ${row}`))
      .slice(first, first + height);
    const [selected, spare] = [items[this.#index], Math.max(0, room - rows.length)];
    const below =
      selected === undefined
        ? [theme.fg("muted", "  Nothing matches.")]
        : (menu.detail?.(selected, inner, spare, theme) ?? []).slice(0, spare);
    const position = items.length > height ? theme.fg("dim", ` ${this.#index + 1}/${items.length}`) : "";
    const inside = [theme.bold(menu.title) + position, ...search, ...rows, ...below, ...hints];
    const border = theme.fg("border", "─".repeat(width));
    return [border, ...inside.map((line) => ` ${truncateToWidth(line, inner, "…")}`), border];
  }

  #items(): Item[] {
    return this.#menu.items(this.#search.getValue());
  }

  #move(step: number): void {
    const items = this.#items();
    this.#index = Math.max(0, Math.min(items.length - 1, this.#index + step));
    const item = items[this.#index];
    if (item !== undefined) this.#menu.onMove?.(item);
  }
}
