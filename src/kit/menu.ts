import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  Input,
  type KeyId,
  matchesKey,
  type TUI,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { alignColumns } from "./columns.ts";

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
  actions: { keys: KeyId[]; hint?: string; run(item: Item, controls: MenuControls<Result>): void }[];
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
const BETWEEN_HINTS = " · ";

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
      const query = this.#search.getValue();
      this.#search.handleInput(data);
      if (this.#search.getValue() !== query) this.#index = 0;
    }
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const [menu, theme, items] = [this.#menu, this.#theme, this.#items()];
    const inner = Math.max(1, width - 2);
    const keys = [...menu.actions.flatMap((action) => action.hint ?? []), "esc close"];
    const hints = hintLines(keys, inner).map((line) => theme.fg("dim", line));
    const search = menu.searchable ? this.#search.render(inner) : [];
    const room = this.#tui.terminal.rows - CHROME_ROWS - 1 - search.length - hints.length;
    const height = Math.max(3, Math.min(MAX_LIST_ROWS, room - (menu.detail || menu.about ? MIN_DETAIL_ROWS : 0)));
    const first = Math.max(0, Math.min(this.#index - Math.floor(height / 2), items.length - height));
    const cells = items.map((item) => menu.cells(item, theme));
    const inSight = <Row>(all: Row[]): Row[] => all.slice(first, first + height);
    const rows = (width < NARROW ? table(inSight(cells), inner - 2) : inSight(table(cells, inner - 2))).map(
      (row, index) => (first + index === this.#index ? `${theme.fg("accent", "→")} ${theme.bold(row)}` : `  ${row}`),
    );
    const [selected, spare] = [items[this.#index], Math.max(0, room - rows.length)];
    const below =
      selected === undefined
        ? [theme.fg("muted", "  Nothing matches.")]
        : this.#below(selected, inner, spare).slice(0, spare);
    const position = items.length > height ? theme.fg("dim", ` ${this.#index + 1}/${items.length}`) : "";
    const inside = [theme.bold(menu.title) + position, ...search, ...rows, ...below, ...hints];
    const border = theme.fg("border", "─".repeat(width));
    return [border, ...inside.map((line) => ` ${truncateToWidth(line, inner, "…")}`), border];
  }

  #below(item: Item, width: number, room: number): string[] {
    const about = this.#menu.about?.(item);
    if (about) return ["", ...wrapTextWithAnsi(this.#theme.fg("muted", about), width)];
    return this.#menu.detail?.(item, width, room, this.#theme) ?? [];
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

/** Breaks between hints, so that a key stays with what it does. */
function hintLines(hints: string[], width: number): string[] {
  const lines: string[] = [];
  for (const hint of hints.flatMap((text) => text.split(BETWEEN_HINTS))) {
    const joined = lines.at(-1) + BETWEEN_HINTS + hint;
    if (lines.length > 0 && visibleWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(hint);
  }
  return lines;
}
