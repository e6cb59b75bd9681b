import { getSelectListTheme, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Editor, matchesKey, type TUI, truncateToWidth } from "@earendil-works/pi-tui";
import { errorMessage, oneLine, plainText } from "../../kit/output/text.ts";
import { hintLines, innerWidth } from "../../kit/ui/frame.ts";
import { CANCEL, isPressed } from "../../kit/ui/keys.ts";
import { type Note, saveNote } from "./folder.ts";

const DOUBLE_PRESS_MS = 500;

export interface ComposerHost {
  tui: TUI;
  theme: Theme;
  /** Of a new note; absent for a global one. */
  project: string | undefined;
  /** `unsaved` is text that could not be written. */
  done(unsaved?: string): void;
}

/** Edits one note, and saves it as it is typed. */
export class Composer implements Component {
  readonly #host: ComposerHost;
  readonly #editor: Editor;
  #note: Note | undefined;
  #savedText: string;
  #saving: Promise<void> = Promise.resolve();
  #failure: string | undefined;
  #clearPressedAt = 0;

  constructor(host: ComposerHost, note: Note | undefined) {
    const { tui, theme } = host;
    this.#host = host;
    this.#note = note;
    const colours = { borderColor: (line: string) => theme.fg("border", line), selectList: getSelectListTheme() };
    this.#editor = new Editor(tui, colours, { paddingX: 1 });
    this.#editor.focused = true;
    this.#editor.disableSubmit = true;
    this.#editor.setText(plainText(note?.text ?? ""));
    this.#savedText = this.#editor.getExpandedText();
  }

  invalidate(): void {
    this.#editor.invalidate();
  }

  handleInput(data: string): void {
    if (isPressed(data, CANCEL)) {
      const wasWarned = this.#failure !== undefined;
      void this.#save().then(() => {
        if (!this.#failure) this.#host.done();
        else if (wasWarned) this.#host.done(this.#editor.getExpandedText());
      });
    } else if (matchesKey(data, "ctrl+x")) {
      if (Date.now() - this.#clearPressedAt < DOUBLE_PRESS_MS) void this.#save().then(() => this.#startAnother());
      this.#clearPressedAt = Date.now();
    } else {
      if (!matchesKey(data, "ctrl+s")) this.#editor.handleInput(matchesKey(data, "enter") ? "\n" : data);
      void this.#save();
    }
  }

  render(width: number): string[] {
    const { theme } = this.#host;
    const isSaved = this.#note && this.#savedText === this.#editor.getExpandedText();
    const hints = [isSaved ? "saved" : "saves as you type", "ctrl+x twice new note", "esc close"];
    const status = this.#failure
      ? [theme.fg("error", `Not saved; esc moves it to the prompt. ${this.#failure}`)]
      : hintLines(hints, innerWidth(width), theme);
    const title = ` ${theme.bold("Note")} ${theme.fg("muted", oneLine(this.#note?.file ?? ""))}`;
    const lines = [title, ...this.#editor.render(width), ...status.map((line) => ` ${line}`)];
    return lines.map((line) => truncateToWidth(line, width, "…"));
  }

  #startAnother(): void {
    if (this.#failure) return;
    this.#note = undefined;
    this.#savedText = "";
    this.#editor.setText("");
    this.#host.tui.requestRender();
  }

  /** One write at a time, each of the latest text. An emptied note keeps its last text. */
  #save(): Promise<void> {
    this.#saving = this.#saving.then(async () => {
      const text = this.#editor.getExpandedText();
      this.#failure = undefined;
      if (text === this.#savedText || !text.trim()) return;
      try {
        this.#note = await saveNote(text, this.#note, this.#host.project);
        this.#savedText = text;
      } catch (error) {
        this.#failure = oneLine(errorMessage(error));
      }
      this.#host.tui.requestRender();
    });
    return this.#saving;
  }
}
