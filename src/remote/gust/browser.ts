import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Input, type TUI, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { errorMessage, oneLine } from "../../kit/output/text.ts";
import { DIVIDER_WIDTH, frame, hintLines, innerWidth, sideBySide } from "../../kit/ui/frame.ts";
import { CANCEL, CONFIRM, isPressed, type Key } from "../../kit/ui/keys.ts";
import { listRows, moved, Scroll } from "../../kit/ui/scrolling.ts";
import type { GustClient } from "./client.ts";
import { threadLines, threadRow } from "./thread-text.ts";
import type { Thread } from "./threads.ts";
import type { Workers } from "./workers.ts";

const TWO_PANES_FROM = 84;
/** Rows taken by the frame, the panels and the footer. */
const CHROME_ROWS = 12;
const SCROLL_LINES = 3;
const HINTS = ["r reply", "s review", "x resolve", "f filter", "w workers", "g refresh", "esc close"];
const FILTERS = ["all", "open", "submitted", "seen", "review", "done"];
const PROMPTS = { human: "Reply: ", agent: "Reply as the agent: ", review: "Send to review: " };

interface Draft {
  id: string;
  as: keyof typeof PROMPTS;
  input: Input;
}

/** The threads beside the selected one; in a narrow terminal, above it. */
export class ThreadBrowser implements Component {
  readonly capturesViewportInput = true;
  readonly #client: GustClient;
  readonly #workers: Workers;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #close: () => void;
  #threads: Thread[];
  #selectedId: string | undefined;
  #filter = 0;
  #scroll = new Scroll();
  #draft: Draft | undefined;
  /** The thread whose resolving awaits a yes. */
  #resolving: string | undefined;
  /** Why the last key failed. */
  #problem = "";
  #whyStale = "";
  #isBusy = false;

  constructor(
    { client, workers }: { client: GustClient; workers: Workers },
    threads: Thread[],
    { tui, theme, close }: { tui: TUI; theme: Theme; close(): void },
  ) {
    this.#client = client;
    this.#workers = workers;
    this.#threads = threads;
    this.#tui = tui;
    this.#theme = theme;
    this.#close = close;
  }

  invalidate(): void {}

  async refresh(): Promise<void> {
    try {
      this.#threads = await this.#client.list();
      this.#whyStale = "";
    } catch (error) {
      this.#whyStale = errorMessage(error);
    }
    this.#tui.requestRender();
  }

  handleInput(data: string): void {
    const is = (...keys: Key[]): boolean => isPressed(data, ...keys);
    const draft = this.#draft;
    const resolving = this.#resolving;
    this.#problem = "";
    this.#resolving = undefined;
    if (resolving !== undefined) {
      if (is("y")) this.#perform(() => this.#client.mark(resolving, "done").then(() => this.refresh()));
    } else if (!draft) this.#browse(is);
    else if (is(CANCEL)) this.#draft = undefined;
    else if (is("tab") && draft.as !== "review") draft.as = draft.as === "human" ? "agent" : "human";
    else if (is(CONFIRM)) this.#send(draft);
    else draft.input.handleInput(data);
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const theme = this.#theme;
    const inner = innerWidth(width);
    const { shown, index } = this.#selection();
    const state = `${FILTERS[this.#filter]} · workers ${this.#workers.isOn ? "on" : "off"}`;
    const title = `${theme.bold(`Gust ${Math.min(index + 1, shown.length)}/${shown.length}`)} ${theme.fg("muted", state)}`;
    const body = shown.length > 0 ? this.#panes(inner) : [theme.fg("muted", "No threads here.")];
    const problem = oneLine(this.#problem || this.#whyStale);
    const warning = problem ? wrapTextWithAnsi(theme.fg("error", problem), inner) : [];
    return frame([title, ...body, ...warning, ...this.#footer(inner)], width, theme);
  }

  #browse(is: (...keys: Key[]) => boolean): void {
    const { shown, index } = this.#selection();
    const id = shown[index]?.id;
    const step = Number(is("tui.select.down", "j")) - Number(is("tui.select.up", "k"));
    if (step !== 0) {
      this.#selectedId = shown[moved(index, step, shown.length)]?.id;
      this.#scroll = new Scroll();
    } else if (is("shift+j", "tui.select.pageDown")) this.#scroll.move(SCROLL_LINES);
    else if (is("shift+k", "tui.select.pageUp")) this.#scroll.move(-SCROLL_LINES);
    else if (is(CANCEL, "q")) this.#close();
    else if (is("f")) this.#filter = (this.#filter + 1) % FILTERS.length;
    else if (is("g")) void this.refresh();
    else if (is("w")) this.#perform(async () => (this.#workers.isOn ? this.#workers.stop() : this.#workers.start()));
    else if (is("x")) this.#resolving = id;
    else if (id !== undefined && is(CONFIRM, "r", "s")) {
      const input = Object.assign(new Input({ prompt: "" }), { focused: true });
      this.#draft = { id, as: is("s") ? "review" : "human", input };
    }
  }

  /** The text stays until Gust has taken it. */
  #send({ id, as, input }: Draft): void {
    if (!input.getValue().trim()) return;
    this.#perform(async () => {
      await this.#client.post(id, input.getValue(), as);
      await this.refresh();
      this.#draft = undefined;
      this.#scroll.move(Number.MAX_SAFE_INTEGER);
    });
  }

  async #perform(change: () => Promise<unknown>): Promise<void> {
    if (this.#isBusy) return;
    this.#isBusy = true;
    await change().catch((error: unknown) => {
      this.#problem = errorMessage(error);
    });
    this.#isBusy = false;
    this.#tui.requestRender();
  }

  #selection(): { shown: Thread[]; index: number } {
    const filter = FILTERS[this.#filter];
    const shown = this.#threads.filter(({ state }) =>
      filter === "open" ? state !== "done" : filter === "all" || filter === state,
    );
    const index = shown.findIndex(({ id }) => id === this.#selectedId);
    return { shown, index: Math.max(0, index) };
  }

  #panes(width: number): string[] {
    const height = Math.max(6, this.#tui.terminal.rows - CHROME_ROWS);
    if (width + 2 < TWO_PANES_FROM) {
      const list = this.#list(Math.floor(height / 3));
      return [
        ...list,
        this.#theme.fg("borderMuted", "─".repeat(width)),
        ...this.#detail(width, height - list.length - 1),
      ];
    }
    const left = Math.floor(width * 0.4);
    return sideBySide(this.#list(height), left, this.#detail(width - left - DIVIDER_WIDTH, height), this.#theme);
  }

  #list(height: number): string[] {
    const { shown, index } = this.#selection();
    const draw = (inSight: Thread[]): string[] => inSight.map((thread) => threadRow(thread, this.#theme));
    return listRows({ items: shown, selected: index, height, draw }, this.#theme);
  }

  #detail(width: number, height: number): string[] {
    const { shown, index } = this.#selection();
    const thread = shown[index];
    const lines = thread ? threadLines(thread, this.#workers.byThread.get(thread.id), width, this.#theme) : [];
    const inSight = this.#scroll.inSight(lines, height);
    if (this.#scroll.top + height >= lines.length) return inSight;
    return [...inSight.slice(0, -1), this.#theme.fg("dim", "↓ more · J/K scroll")];
  }

  #footer(width: number): string[] {
    const theme = this.#theme;
    const draft = this.#draft;
    if (this.#resolving !== undefined) return [theme.fg("warning", `Resolve thread ${this.#resolving}? y/n`)];
    if (!draft) return hintLines(HINTS, width, theme);
    const prompt = PROMPTS[draft.as];
    return [
      theme.fg("accent", prompt) + draft.input.render(Math.max(1, width - prompt.length)).join(""),
      ...hintLines(["enter send", ...(draft.as === "review" ? [] : ["tab switch author"]), "esc cancel"], width, theme),
    ];
  }
}
