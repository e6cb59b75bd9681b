import { setImmediate as nextTurn } from "node:timers/promises";
import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, type KeyId, matchesKey, type TUI, truncateToWidth } from "@earendil-works/pi-tui";
import { errorMessage, oneLine } from "../../kit/text.ts";
import type { Source } from "../source.ts";
import { layOut } from "./blocks.ts";

/** The title, two rules and the hint. */
const CHROME_ROWS = 4;
const CLOSE_KEYS: KeyId[] = ["escape", "q", "ctrl+c"];

export function showInTerminal(source: Source, ctx: ExtensionContext): Promise<void> {
  return ctx.ui.custom<void>((tui, theme, _keys, done) => new Pager(source, tui, theme, done), {
    overlay: true,
    overlayOptions: { width: "100%", maxHeight: "100%", anchor: "top-left" },
  });
}

class Pager implements Component {
  readonly capturesViewportInput = true;
  readonly #source: Source;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #close: () => void;
  /** Fills in the background. Replacing it stops that work. */
  #lines: string[] = [];
  #width = 0;
  #isFocused = false;
  /** May lie past the end: it then follows the lines as they arrive. */
  #top = 0;

  constructor(source: Source, tui: TUI, theme: Theme, close: () => void) {
    this.#source = source;
    this.#tui = tui;
    this.#theme = theme;
    this.#close = close;
  }

  get focused(): boolean {
    return this.#isFocused;
  }

  /** A question that takes the keys must not stay hidden behind the pager, where Enter would answer it unseen. */
  set focused(isFocused: boolean) {
    if (this.#isFocused && !isFocused) queueMicrotask(this.#close);
    this.#isFocused = isFocused;
  }

  invalidate(): void {
    this.#width = 0;
  }

  dispose(): void {
    this.#lines = [];
  }

  handleInput(data: string): void {
    const page = this.#height() - 1;
    const moves: [KeyId[], number][] = [
      [["up", "k"], -1],
      [["down", "j"], 1],
      [["pageUp", "left", "b"], -page],
      [["pageDown", "right", "space"], page],
      [["home", "g"], -Infinity],
      [["end", "shift+g"], Infinity],
    ];
    const isAmong = (keys: KeyId[]): boolean => keys.some((key) => matchesKey(data, key));
    if (isAmong(CLOSE_KEYS)) this.#close();
    this.#top = Math.max(0, this.#firstShown() + (moves.find(([keys]) => isAmong(keys))?.[1] ?? 0));
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    if (width !== this.#width) void this.#layOut(width);
    const [theme, top, height] = [this.#theme, this.#firstShown(), this.#height()];
    const position = `${top + 1}-${Math.min(top + height, this.#lines.length)} of ${this.#lines.length}`;
    const inset = (line = ""): string => truncateToWidth(` ${line}`, width, "…", true);
    const rule = theme.fg("border", "─".repeat(width));
    return [
      inset(`${theme.bold(oneLine(this.#source.title))} ${theme.fg("muted", `· ${position}`)}`),
      rule,
      ...Array.from({ length: height }, (_, row) => inset(this.#lines[top + row])),
      rule,
      inset(theme.fg("dim", "↑↓ scroll · ←→ page · home, end · esc close")),
    ];
  }

  #height(): number {
    return Math.max(2, this.#tui.terminal.rows - CHROME_ROWS);
  }

  #firstShown(): number {
    return Math.max(0, Math.min(this.#top, this.#lines.length - this.#height()));
  }

  async #layOut(width: number): Promise<void> {
    const lines: string[] = [];
    this.#lines = lines;
    this.#width = width;
    try {
      await nextTurn();
      for await (const piece of layOut(this.#source.markdown, Math.max(1, width - 2), this.#theme)) {
        for (const line of piece) lines.push(line);
        this.#tui.requestRender();
        await nextTurn();
        if (this.#lines !== lines) return;
      }
    } catch (error) {
      lines.push(this.#theme.fg("error", `The rest cannot be shown: ${oneLine(errorMessage(error))}`));
      this.#tui.requestRender();
    }
  }
}
