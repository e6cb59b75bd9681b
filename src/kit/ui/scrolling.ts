// Which rows of a long list or text are in sight.
import type { Theme } from "@earendil-works/pi-coding-agent";

/** The index moved by so many rows, stopping at either end. */
export function moved(index: number, rows: number, count: number): number {
  return Math.max(0, Math.min(index + rows, count - 1));
}

export interface ListView<Item> {
  items: readonly Item[];
  selected: number;
  height: number;
  /** A line for each of the items in sight, the first of which has this index. */
  draw(inSight: Item[], first: number): string[];
}

/** The rows around the selected one, which has an arrow. */
export function listRows<Item>({ items, selected, height, draw }: ListView<Item>, theme: Theme): string[] {
  const first = Math.max(0, Math.min(selected - Math.floor(height / 2), items.length - height));
  return draw(items.slice(first, first + height), first).map((row, offset) => {
    return first + offset === selected ? `${theme.fg("accent", "→")} ${theme.bold(row)}` : `  ${row}`;
  });
}

/** The place in a text that may grow, or be wrapped anew, between two frames. */
export class Scroll {
  /** Infinite while it follows the end. */
  #wanted: number;
  #last = 0;
  readonly #followsEnd: boolean;

  /** With `followsEnd`, it starts at the end, and stays with it whenever it is scrolled there. */
  constructor({ followsEnd = false } = {}) {
    this.#followsEnd = followsEnd;
    this.#wanted = followsEnd ? Infinity : 0;
  }

  /** The first line of the latest frame. */
  get top(): number {
    return Math.min(this.#wanted, this.#last);
  }

  /** How far down the next frame reaches, for a text that is laid out only as far as it is read. */
  reach(height: number): number {
    return this.#wanted + height;
  }

  move(lines: number): void {
    if (lines === 0) return;
    const from = this.#wanted === Infinity ? this.#last : this.#wanted;
    const top = Math.max(0, from + lines);
    this.#wanted = this.#followsEnd && top >= this.#last ? Infinity : top;
  }

  inSight<Line>(lines: readonly Line[], height: number): Line[] {
    this.#last = Math.max(0, lines.length - height);
    if (this.#wanted !== Infinity) this.#wanted = this.top;
    return lines.slice(this.top, this.top + height);
  }
}
