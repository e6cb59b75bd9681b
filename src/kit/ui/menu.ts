import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  Input,
  type TUI,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { alignColumns } from "./columns.ts";
import { frame, hintLines, innerWidth } from "./frame.ts";
import { CANCEL, isPressed, type Key, rowsMoved } from "./keys.ts";
import { listRows, moved } from "./scrolling.ts";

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
  /** A sentence below the list. */
  about?(item: Item): string;
  /** Lines in its place; those past `room` are cut. */
  detail?(item: Item, width: number, room: number, theme: Theme): string[];
  onOpen?(tui: TUI): void;
  onMove?(item: Item): void;
  actions: { keys: Key[]; hint?: string; run(item: Item, controls: MenuControls<Result>): void }[];
}

/** The two borders, the footer and the gap above the editor. */
const CHROME_ROWS = 7;
const MAX_LIST_ROWS = 14;
const MIN_DETAIL_ROWS = 3;
const MIN_COLUMN_CELLS = 16;
const MIN_VALUE_CELLS = 5;
/** Between two columns. */
const GAP = 2;
/** Below this width, a long row that is out of sight may not widen the columns. */
const NARROW = 60;
const PAGE_ROWS = 10;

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
    const action = menu.actions.find(({ keys }) => isPressed(data, ...keys));
    const item = this.#items()[this.#index];
    const step = rowsMoved(data, PAGE_ROWS, { takesText: menu.searchable });
    if (isPressed(data, CANCEL)) this.#done(undefined);
    else if (step !== 0) this.#move(step);
    else if (action && item !== undefined) action.run(item, { close: this.#done, move: (by) => this.#move(by) });
    else if (menu.searchable) {
      const query = this.#search.getValue();
      this.#search.handleInput(data);
      if (this.#search.getValue() !== query) this.#index = 0;
    }
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const menu = this.#menu;
    const theme = this.#theme;
    const items = this.#items();
    const inner = innerWidth(width);
    const hints = hintLines([...menu.actions.flatMap((action) => action.hint ?? []), "esc close"], inner, theme);
    const search = menu.searchable ? this.#search.render(inner) : [];
    const room = this.#tui.terminal.rows - CHROME_ROWS - 1 - search.length - hints.length;
    const roomForList = room - (menu.detail || menu.about ? MIN_DETAIL_ROWS : 0);
    const height = Math.max(3, Math.min(MAX_LIST_ROWS, roomForList));
    const cells = items.map((item) => menu.cells(item, theme));
    const draw = (inSight: string[][], first: number): string[] =>
      width < NARROW ? table(inSight, inner - 2) : table(cells, inner - 2).slice(first, first + height);
    const rows = listRows({ items: cells, selected: this.#index, height, draw }, theme);
    const below = this.#below(items[this.#index], inner, Math.max(0, room - rows.length));
    const position = items.length > height ? theme.fg("dim", ` ${this.#index + 1}/${items.length}`) : "";
    return frame([theme.bold(menu.title) + position, ...search, ...rows, ...below, ...hints], width, theme);
  }

  #below(item: Item | undefined, width: number, room: number): string[] {
    if (item === undefined) return [this.#theme.fg("muted", "  Nothing matches.")];
    const about = this.#menu.about?.(item);
    if (about) return ["", ...wrapTextWithAnsi(this.#theme.fg("muted", about), width)].slice(0, room);
    return this.#menu.detail?.(item, width, room, this.#theme).slice(0, room) ?? [];
  }

  #items(): Item[] {
    return this.#menu.items(this.#search.getValue());
  }

  #move(step: number): void {
    const items = this.#items();
    this.#index = moved(this.#index, step, items.length);
    const item = items[this.#index];
    if (item !== undefined) this.#menu.onMove?.(item);
  }
}

/** Aligned rows, without the columns of which only a stump would show. The first two are a name and its value. */
function table(rows: string[][], width: number): string[] {
  const widest = (lines: string[]): number => Math.max(...lines.map(visibleWidth));
  const lines = alignColumns(rows);
  if (widest(lines) <= width || rows.every((row) => row.length === 1)) return lines;
  if (rows.some((row) => row.length > 2)) {
    const fewer = rows.map((row) => row.slice(0, -1));
    return widest(alignColumns(fewer)) + GAP + MIN_COLUMN_CELLS > width ? table(fewer, width) : lines;
  }
  const nameWidth = Math.max(1, width - GAP - MIN_VALUE_CELLS);
  return alignColumns(rows.map(([name = "", value = ""]) => [truncateToWidth(name, nameWidth, "…"), value]));
}
