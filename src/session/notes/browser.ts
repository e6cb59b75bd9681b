import { copyToClipboard, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Input, type TUI, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { errorMessage, oneLine, plainText } from "../../kit/output/text.ts";
import { Queue } from "../../kit/process/queue.ts";
import { DIVIDER_WIDTH, frame, hintLines, innerWidth, sideBySide } from "../../kit/ui/frame.ts";
import { CANCEL, CONFIRM, isPressed, rowsMoved } from "../../kit/ui/keys.ts";
import { listRows, Scroll } from "../../kit/ui/scrolling.ts";
import { type Note, readNotes, setProject, titleOf, trashNote } from "./folder.ts";

const SCOPES = ["all", "project", "global"] as const;
const TWO_PANES_FROM = 48;
const SCROLL_LINES = 3;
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
  #scroll = new Scroll();
  #status = "";
  readonly #keys = new Queue();

  constructor(state: BrowserState, tui: TUI, theme: Theme, done: Done) {
    this.#state = state;
    this.#tui = tui;
    this.#theme = theme;
    this.#done = done;
  }

  invalidate(): void {}

  /** In order, because an action changes the list that the next key is meant for. */
  handleInput(data: string): void {
    void this.#keys.run(async () => {
      this.#status = (await this.#act(data).catch((error: unknown) => oneLine(errorMessage(error)))) ?? "";
      this.#tui.requestRender();
    });
  }

  render(width: number): string[] {
    const theme = this.#theme;
    const { scope, search } = this.#state;
    const { notes, note } = this.#selection();
    const inner = innerWidth(width);
    const place = note ? ` · ${oneLine(note.project ?? "global")}` : "";
    const [usualKeys = "", moreKeys = ""] = search.focused ? SEARCH_HINTS : HINTS;
    const lines = [
      `${theme.bold("Notes")} ${theme.fg("muted", `${SCOPES[scope]} (${notes.length})${place}`)}`,
      ...(search.focused || search.getValue() ? search.render(inner) : []),
      ...this.#panes(notes, note, inner),
      ...hintLines([usualKeys], inner, theme),
      ...(this.#status ? [theme.fg("warning", this.#status)] : hintLines([moreKeys], inner, theme)),
    ];
    return frame(lines, width, theme);
  }

  #height(): number {
    return Math.max(3, Math.min(16, this.#tui.terminal.rows - 13));
  }

  #panes(notes: Note[], note: Note | undefined, width: number): string[] {
    const height = this.#height();
    const draw = (inSight: Note[]): string[] => inSight.map(titleOf);
    const titles = listRows({ items: notes, selected: this.#state.index, height, draw }, this.#theme);
    // The same height for any list, so that the keys below it stay in place.
    const list = Array.from({ length: height }, (_none, row) => titles[row] ?? "");
    if (width < TWO_PANES_FROM) return list;
    const listWidth = Math.floor(width / 3);
    return sideBySide(list, listWidth, this.#textLines(note, width - listWidth - DIVIDER_WIDTH), this.#theme);
  }

  #textLines(note: Note | undefined, width: number): string[] {
    const none = this.#state.search.getValue() ? "No note matches." : "No note here. Press n to write one.";
    const whole = note ? (note.problem ?? note.text) : none;
    // Only as far as it has been scrolled, since this runs on every key.
    const read = whole.split("\n", this.#scroll.reach(this.#height())).join("\n");
    return this.#scroll.inSight(wrapTextWithAnsi(plainText(read).replaceAll("\t", "   "), width), this.#height());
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

  /** Returns what to tell the user. */
  async #act(data: string): Promise<string | undefined> {
    const state = this.#state;
    const step = rowsMoved(data, this.#height(), { takesText: state.search.focused });
    if (step === 0) return state.search.focused ? this.#typeInSearch(data) : this.#actOnList(data);
    state.index += step;
    this.#scroll = new Scroll();
    return undefined;
  }

  #typeInSearch(data: string): undefined {
    const { search } = this.#state;
    if (isPressed(data, CANCEL)) search.setValue("");
    if (isPressed(data, CANCEL, CONFIRM)) search.focused = false;
    else search.handleInput(data);
  }

  async #actOnList(data: string): Promise<string | undefined> {
    const state = this.#state;
    const { note } = this.#selection();
    if (isPressed(data, "u")) return this.#undo();
    // Ctrl+C copies while there is a note to copy.
    if (note && isPressed(data, CONFIRM, "e", "y", "ctrl+c", "d", "g")) return this.#actOnNote(note, data);
    if (isPressed(data, CANCEL, "q")) this.#goBack();
    else if (isPressed(data, "/")) state.search.focused = true;
    else if (isPressed(data, "n")) this.#done("new");
    else if (isPressed(data, "shift+j")) this.#scroll.move(SCROLL_LINES);
    else if (isPressed(data, "shift+k")) this.#scroll.move(-SCROLL_LINES);
    else if (isPressed(data, "tab")) state.scope = (state.scope + 1) % SCOPES.length;
    return undefined;
  }

  /** Out of a search first, and then out of the browser. */
  #goBack(): void {
    const { search } = this.#state;
    if (search.getValue()) search.setValue("");
    else this.#done(undefined);
  }

  async #actOnNote(note: Note, data: string): Promise<string | undefined> {
    if (isPressed(data, "d")) return this.#trash(note);
    if (isPressed(data, "g")) return this.#switchProject(note);
    if (note.problem) return note.problem;
    if (isPressed(data, CONFIRM, "e")) {
      this.#done(note);
      return undefined;
    }
    await copyToClipboard(note.text);
    return "Copied.";
  }

  async #trash(note: Note): Promise<string> {
    const state = this.#state;
    state.undos.push(await trashNote(note));
    state.notes = state.notes.filter((other) => other !== note);
    return "Moved to the trash. u brings it back.";
  }

  async #switchProject(note: Note): Promise<string> {
    const before = note.project;
    await setProject(note, before ? undefined : this.#state.project);
    this.#state.undos.push(() => setProject(note, before));
    return note.project ? "Moved to this project." : "Made global.";
  }

  async #undo(): Promise<string> {
    const undo = this.#state.undos.pop();
    await undo?.();
    this.#state.notes = await readNotes();
    return undo ? "Undone." : "There is nothing to undo.";
  }
}
