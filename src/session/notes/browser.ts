import { copyToClipboard, type Theme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  decodePrintableKey,
  Input,
  matchesKey,
  type TUI,
  truncateToWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { errorMessage, oneLine, plainText } from "../../kit/text.ts";
import { type Note, readNotes, setProject, titleOf, trashNote } from "./folder.ts";

const SCOPES = ["all", "project", "global"] as const;
const TWO_PANES_FROM = 50;
const HINTS = [
  "enter edit · n new · / search · tab scope · esc close",
  "y copy · d delete · u undo · g project or global · J/K scroll",
];
const SEARCH_HINTS = ["type to search · enter keep · esc clear", ""];

/** What outlasts the browser while a note is being edited. */
export interface BrowserState {
  notes: Note[];
  project: string;
  scope: number;
  index: number;
  search: Input;
  undos: (() => Promise<void>)[];
}

/** Closes with the note to edit, `"new"`, or nothing. */
type Done = (next: Note | "new" | undefined) => void;

export async function browserState(project: string): Promise<BrowserState> {
  return { notes: await readNotes(), project, scope: 0, index: 0, search: new Input(), undos: [] };
}

/** The project that a new note belongs to, so that it shows in the list where it was begun. */
export function projectForNew({ scope, project }: BrowserState): string | undefined {
  return SCOPES[scope] === "global" ? undefined : project;
}

/** First lines on the left, and the selected note on the right. */
export class NoteBrowser implements Component {
  readonly capturesViewportInput = true;
  readonly #state: BrowserState;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #done: Done;
  #top = 0;
  #status = "";
  #work: Promise<void> = Promise.resolve();

  constructor(state: BrowserState, tui: TUI, theme: Theme, done: Done) {
    this.#state = state;
    this.#tui = tui;
    this.#theme = theme;
    this.#done = done;
  }

  invalidate(): void {}

  /** In order, because an action changes the list that the next key is meant for. */
  handleInput(data: string): void {
    this.#work = this.#work.then(async () => {
      this.#status = (await this.#act(data).catch((error: unknown) => oneLine(errorMessage(error)))) ?? "";
      this.#tui.requestRender();
    });
  }

  render(width: number): string[] {
    const [theme, { scope, search }] = [this.#theme, this.#state];
    const { notes, note } = this.#selection();
    const height = Math.max(3, Math.min(16, this.#tui.terminal.rows - 13));
    const left = width < TWO_PANES_FROM ? width : Math.floor(width / 3);
    const first = Math.max(0, Math.min(this.#state.index - Math.floor(height / 2), notes.length - height));
    const none = search.getValue() ? "No note matches." : "No note here. Press n to write one.";
    // Only as far as it has been scrolled, since this runs on every key.
    const text = (note ? (note.problem ?? note.text) : none).split("\n", this.#top + height).join("\n");
    const body = wrapTextWithAnsi(plainText(text).replaceAll("\t", "   "), Math.max(20, width - left - 3));
    this.#top = Math.max(0, Math.min(this.#top, body.length - height));
    const rows = Array.from({ length: height }, (_, row) => {
      const listed = notes[first + row];
      const title = !listed
        ? ""
        : listed === note
          ? theme.fg("accent", `→ ${titleOf(listed)}`)
          : `  ${titleOf(listed)}`;
      const pane = left < width ? ` ${theme.fg("border", "│")} ${body[this.#top + row] ?? ""}` : "";
      return truncateToWidth(title, left, "…", true) + pane;
    });
    const border = theme.fg("border", "─".repeat(width));
    const [usual = "", more = ""] = search.focused ? SEARCH_HINTS : HINTS;
    const place = note ? ` · ${oneLine(note.project ?? "global")}` : "";
    return [
      border,
      ` ${theme.bold("Notes")} ${theme.fg("muted", `${SCOPES[scope]} (${notes.length})${place}`)}`,
      ...(search.focused || search.getValue() ? search.render(width) : []),
      ...rows,
      ` ${theme.fg("dim", usual)}`,
      ` ${this.#status ? theme.fg("warning", this.#status) : theme.fg("dim", more)}`,
      border,
    ].map((line) => truncateToWidth(line, width, "…"));
  }

  #selection(): { notes: Note[]; note: Note | undefined } {
    const state = this.#state;
    const words = state.search.getValue().toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = { project: state.project, global: undefined };
    const scope = SCOPES[state.scope] ?? "all";
    const notes = state.notes
      .filter(({ project }) => scope === "all" || project === wanted[scope])
      .filter(({ text }) => words.every((word) => text.toLowerCase().includes(word)));
    state.index = Math.max(0, Math.min(state.index, notes.length - 1));
    return { notes, note: notes[state.index] };
  }

  async #act(data: string): Promise<string | undefined> {
    const state = this.#state;
    const { search } = state;
    const key = search.focused ? "" : (decodePrintableKey(data) ?? data);
    const step = matchesKey(data, "up") || key === "k" ? -1 : matchesKey(data, "down") || key === "j" ? 1 : 0;
    const { note } = this.#selection();
    const isCtrlC = matchesKey(data, "ctrl+c");
    if (step !== 0) {
      [state.index, this.#top] = [state.index + step, 0];
    } else if (matchesKey(data, "escape") || key === "q" || (isCtrlC && (search.focused || !note))) {
      if (!search.focused && !search.getValue()) this.#done(undefined);
      search.setValue("");
      search.focused = false;
    } else if (search.focused) {
      if (matchesKey(data, "enter")) search.focused = false;
      else search.handleInput(data);
    } else if (key === "/") search.focused = true;
    else if (key === "n") this.#done("new");
    else if (key === "J" || key === "K") this.#top += key === "J" ? 3 : -3;
    else if (matchesKey(data, "tab")) state.scope = (state.scope + 1) % SCOPES.length;
    else if (key === "u") return this.#undo();
    else if (note) return this.#actOn(note, matchesKey(data, "enter") ? "e" : isCtrlC ? "y" : key);
    return undefined;
  }

  async #actOn(note: Note, key: string): Promise<string | undefined> {
    const state = this.#state;
    if (key === "d") {
      state.undos.push(await trashNote(note));
      state.notes = state.notes.filter((other) => other !== note);
      return "Moved to the trash. u brings it back.";
    }
    if (key === "g") {
      const before = note.project;
      await setProject(note, before ? undefined : state.project);
      state.undos.push(() => setProject(note, before));
      return note.project ? "Moved to this project." : "Made global.";
    }
    if (note.problem) return note.problem;
    if (key === "e") this.#done(note);
    return key === "y" ? copyToClipboard(note.text).then(() => "Copied.") : undefined;
  }

  async #undo(): Promise<string> {
    const undo = this.#state.undos.pop();
    await undo?.();
    this.#state.notes = await readNotes();
    return undo ? "Undone." : "There is nothing to undo.";
  }
}
