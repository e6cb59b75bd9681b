import { getMarkdownTheme, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Markdown, Text, type TUI } from "@earendil-works/pi-tui";
import { errorMessage, oneLine, plainText } from "../../kit/output/text.ts";
import { frame, hintLines, innerWidth } from "../../kit/ui/frame.ts";
import { CANCEL, CONFIRM, isPressed, rowsMoved } from "../../kit/ui/keys.ts";
import { Scroll } from "../../kit/ui/scrolling.ts";

/** Rows taken by the frame, the panels and the footer. */
const CHROME_ROWS = 10;

/** Shows a side answer in place of the editor. */
export class AnswerView implements Component {
  readonly capturesViewportInput = true;
  readonly #question: string;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #done: () => void;
  #body: Component;
  readonly #scroll = new Scroll();

  constructor(question: string, answer: Promise<string>, tui: TUI, theme: Theme, done: () => void) {
    this.#question = oneLine(question);
    this.#tui = tui;
    this.#theme = theme;
    this.#done = done;
    this.#body = new Text(theme.fg("muted", "Asking…"), 0, 0);
    void answer
      .then(
        (text) => new Markdown(text, 0, 0, getMarkdownTheme()),
        (error: unknown) => new Text(theme.fg("error", plainText(errorMessage(error))), 0, 0),
      )
      .then((body) => {
        this.#body = body;
        tui.requestRender();
      });
  }

  invalidate(): void {
    this.#body.invalidate();
  }

  handleInput(data: string): void {
    if (isPressed(data, CANCEL, CONFIRM, "q")) this.#done();
    else this.#scroll.move(rowsMoved(data, this.#height()));
  }

  render(width: number): string[] {
    const theme = this.#theme;
    const lines = this.#body.render(innerWidth(width));
    const title = `${theme.fg("accent", "btw")} ${theme.bold(this.#question)}`;
    const keys = lines.length > this.#height() ? ["↑↓ scroll", "esc close"] : ["esc close"];
    const hints = hintLines(keys, innerWidth(width), theme);
    return frame([title, ...this.#scroll.inSight(lines, this.#height()), ...hints], width, theme);
  }

  #height(): number {
    return Math.max(3, this.#tui.terminal.rows - CHROME_ROWS);
  }
}
