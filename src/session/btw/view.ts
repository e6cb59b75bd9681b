import { getMarkdownTheme, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Markdown, matchesKey, Text, type TUI, truncateToWidth } from "@earendil-works/pi-tui";
import { errorMessage, oneLine, plainText } from "../../kit/text.ts";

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
  #top = 0;

  constructor(question: string, answer: Promise<string>, tui: TUI, theme: Theme, done: () => void) {
    this.#question = oneLine(question);
    this.#tui = tui;
    this.#theme = theme;
    this.#done = done;
    this.#body = new Text(theme.fg("muted", "Asking…"), 1, 0);
    void answer
      .then(
        (text) => new Markdown(text, 1, 0, getMarkdownTheme()),
        (error: unknown) => new Text(theme.fg("error", plainText(errorMessage(error))), 1, 0),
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
    if ((["escape", "enter", "q", "ctrl+c"] as const).some((key) => matchesKey(data, key))) this.#done();
    const steps = [
      ["up", -1],
      ["down", 1],
      ["pageUp", -this.#height()],
      ["pageDown", this.#height()],
    ] as const;
    this.#top += steps.find(([key]) => matchesKey(data, key))?.[1] ?? 0;
  }

  render(width: number): string[] {
    const theme = this.#theme;
    const lines = this.#body.render(width);
    const hidden = Math.max(0, lines.length - this.#height());
    this.#top = Math.max(0, Math.min(this.#top, hidden));
    const border = theme.fg("border", "─".repeat(width));
    return [
      border,
      ` ${theme.fg("accent", "btw")} ${theme.bold(this.#question)}`,
      ...lines.slice(this.#top, this.#top + this.#height()),
      ` ${theme.fg("dim", `${hidden > 0 ? "↑↓ scroll · " : ""}esc close`)}`,
      border,
    ].map((line) => truncateToWidth(line, width, "…"));
  }

  #height(): number {
    return Math.max(3, this.#tui.terminal.rows - CHROME_ROWS);
  }
}
