import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import type { Lifetime } from "../../kit/owners/lifetime.ts";
import { canSetColumn, setColumn } from "../../kit/pi-internals/reading-column.ts";
import { tuiOf } from "../session.ts";
import { type Column, place } from "./column.ts";

/** The column that one session shows. */
export class Focus {
  readonly isPossible: boolean;
  readonly #tui: TUI;
  column: Column;

  constructor(lifetime: Lifetime, ctx: ExtensionContext, { width, bias }: Column) {
    this.#tui = tuiOf(ctx);
    this.isPossible = canSetColumn(this.#tui);
    this.column = { on: false, width, bias };
    lifetime.signal.addEventListener("abort", () => setColumn(this.#tui, undefined));
  }

  show({ on, width, bias }: Column): void {
    if (!this.isPossible) return;
    const column = { on, width, bias };
    this.column = column;
    setColumn(this.#tui, on ? (columns) => place(column, columns) : undefined);
  }
}
