import type { Theme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  Input,
  type KeyId,
  matchesKey,
  type TUI,
  truncateToWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { errorMessage, oneLine } from "../../kit/text.ts";
import type { GustClient } from "./client.ts";
import { threadLines, threadRow } from "./thread-text.ts";
import type { Thread } from "./threads.ts";
import type { Workers } from "./workers.ts";

const TWO_PANES_FROM = 84;
/** Rows taken by the frame, the panels and the footer. */
const CHROME_ROWS = 12;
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
  #scroll = 0;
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
    const is = (...keys: KeyId[]): boolean => keys.some((key) => matchesKey(data, key));
    const [draft, resolving] = [this.#draft, this.#resolving];
    this.#problem = "";
    this.#resolving = undefined;
    if (resolving !== undefined) {
      if (is("y")) this.#perform(() => this.#client.mark(resolving, "done").then(() => this.refresh()));
    } else if (!draft) this.#browse(is);
    else if (is("escape", "ctrl+c")) this.#draft = undefined;
    else if (is("tab") && draft.as !== "review") draft.as = draft.as === "human" ? "agent" : "human";
    else if (is("enter")) this.#send(draft);
    else draft.input.handleInput(data);
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const theme = this.#theme;
    const inner = Math.max(1, width - 2);
    const { shown, index } = this.#selection();
    const state = `${FILTERS[this.#filter]} · workers ${this.#workers.isOn ? "on" : "off"}`;
    const title = `${theme.bold(`Gust ${Math.min(index + 1, shown.length)}/${shown.length}`)} ${theme.fg("muted", state)}`;
    const body = shown.length > 0 ? this.#panes(inner) : [theme.fg("muted", "No threads here.")];
    const border = theme.fg("border", "─".repeat(width));
    const problem = oneLine(this.#problem || this.#whyStale);
    const warning = problem ? wrapTextWithAnsi(theme.fg("error", problem), inner) : [];
    const inside = [title, ...body, ...warning, ...this.#footer(inner)];
    return [border, ...inside.map((line) => truncateToWidth(` ${line}`, width, "…")), border];
  }

  #browse(is: (...keys: KeyId[]) => boolean): void {
    const { shown, index } = this.#selection();
    const id = shown[index]?.id;
    const step = Number(is("down", "j")) - Number(is("up", "k"));
    if (step !== 0) [this.#selectedId, this.#scroll] = [shown[index + step]?.id ?? id, 0];
    else if (is("shift+j", "pageDown")) this.#scroll += 3;
    else if (is("shift+k", "pageUp")) this.#scroll = Math.max(0, this.#scroll - 3);
    else if (is("escape", "ctrl+c", "q")) this.#close();
    else if (is("f")) this.#filter = (this.#filter + 1) % FILTERS.length;
    else if (is("g")) void this.refresh();
    else if (is("w")) this.#perform(async () => (this.#workers.isOn ? this.#workers.stop() : this.#workers.start()));
    else if (is("x")) this.#resolving = id;
    else if (id !== undefined && is("enter", "r", "s")) {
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
      [this.#draft, this.#scroll] = [undefined, Number.MAX_SAFE_INTEGER];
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
    const [list, detail] = [this.#list(height), this.#detail(width - left - 3, height)];
    return Array.from(
      { length: Math.max(list.length, detail.length) },
      (_none, row) =>
        `${truncateToWidth(list[row] ?? "", left, "…", true)} ${this.#theme.fg("borderMuted", "│")} ${detail[row] ?? ""}`,
    );
  }

  #list(height: number): string[] {
    const { shown, index } = this.#selection();
    const first = Math.max(0, Math.min(index - Math.floor(height / 2), shown.length - height));
    const arrow = this.#theme.fg("accent", "→");
    return shown
      .slice(first, first + height)
      .map((thread, offset) => `${first + offset === index ? arrow : " "} ${threadRow(thread, this.#theme)}`);
  }

  #detail(width: number, height: number): string[] {
    const { shown, index } = this.#selection();
    const thread = shown[index];
    const lines = thread ? threadLines(thread, this.#workers.byThread.get(thread.id), width, this.#theme) : [];
    const top = Math.max(0, Math.min(this.#scroll, lines.length - height));
    this.#scroll = top;
    if (top + height >= lines.length) return lines.slice(top);
    return [...lines.slice(top, top + height - 1), this.#theme.fg("dim", "↓ more · J/K scroll")];
  }

  #footer(width: number): string[] {
    const [theme, draft] = [this.#theme, this.#draft];
    if (this.#resolving !== undefined) return [theme.fg("warning", `Resolve thread ${this.#resolving}? y/n`)];
    if (!draft)
      return [theme.fg("dim", "r reply · s review · x resolve · f filter · w workers · g refresh · esc close")];
    const prompt = PROMPTS[draft.as];
    return [
      theme.fg("accent", prompt) + draft.input.render(Math.max(1, width - prompt.length)).join(""),
      theme.fg("dim", `enter send${draft.as === "review" ? "" : " · tab switch author"} · esc cancel`),
    ];
  }
}
