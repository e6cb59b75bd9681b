import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, matchesKey, type TUI, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { plainText } from "../../kit/text.ts";
import { renderHistory } from "../child/transcripts.ts";
import { isActive, type Job } from "../ledger.ts";
import type { Team } from "../team.ts";
import { jobRows } from "./rows.ts";

export interface BrowserState {
  /** The selected agent. */
  agent?: string;
  watching: boolean;
}

export type BrowserAction = "steer" | "stop" | "merge";

const ACTION_KEYS = [
  ["s", "steer"],
  ["x", "stop"],
  ["m", "merge"],
] as const;
/** Rows taken by the frame, the panels and the footer. */
const CHROME_ROWS = 10;

/** The live list of agents, and one agent's transcript. It closes for an action, which may need a dialog of its own. */
export class AgentBrowser implements Component {
  readonly capturesViewportInput = true;
  readonly dispose: () => void;
  readonly #team: Team;
  readonly #state: BrowserState;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #done: (action: BrowserAction | undefined) => void;
  /** The first transcript line shown; undefined follows the end. */
  #top: number | undefined;
  #transcript: { key: string; lines: string[] } = { key: "", lines: [] };

  constructor(
    team: Team,
    state: BrowserState,
    tui: TUI,
    theme: Theme,
    done: (action: BrowserAction | undefined) => void,
  ) {
    this.#team = team;
    this.#state = state;
    this.#tui = tui;
    this.#theme = theme;
    this.#done = done;
    this.dispose = team.host.kit.lifetime.every(500, () => tui.requestRender());
  }

  invalidate(): void {}

  handleInput(data: string): void {
    const action = ACTION_KEYS.find(([key]) => matchesKey(data, key))?.[1];
    const isBack = matchesKey(data, "escape") || matchesKey(data, "ctrl+c") || matchesKey(data, "q");
    if (action || (isBack && !this.#state.watching)) {
      this.#done(action);
    } else if (isBack || matchesKey(data, "enter")) {
      this.#state.watching = !this.#state.watching;
      this.#top = undefined;
    } else {
      const steps = { up: -1, k: -1, down: 1, j: 1, pageUp: -this.#height(), pageDown: this.#height() } as const;
      this.#move(Object.entries(steps).find(([key]) => matchesKey(data, key as keyof typeof steps))?.[1] ?? 0);
    }
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const theme = this.#theme;
    const { jobs, index } = this.#selection();
    const job = jobs[index];
    const isWatching = this.#state.watching && job !== undefined;
    const title = isWatching ? jobRows(this.#team, [job], theme)[0] : theme.bold(`Agents ${index + 1}/${jobs.length}`);
    const body = isWatching ? this.#transcriptLines(job, width - 2) : this.#listLines(jobs, index);
    const hint = `${isWatching ? "↑↓ scroll" : "enter watch"} · s steer · x stop · m merge · esc ${isWatching ? "back" : "close"}`;
    const border = theme.fg("border", "─".repeat(width));
    const inside = [title, ...body, theme.fg("dim", hint)].map((line) => truncateToWidth(` ${line}`, width, "…"));
    return [border, ...inside, border];
  }

  #height(): number {
    return Math.max(3, this.#tui.terminal.rows - CHROME_ROWS);
  }

  #selection(): { jobs: Job[]; index: number } {
    const jobs = this.#team.ledger.roster().map(({ job }) => job);
    this.#state.agent ??= (jobs.find(isActive) ?? jobs.at(-1))?.agent;
    return { jobs, index: jobs.findIndex(({ agent }) => agent === this.#state.agent) };
  }

  #move(step: number): void {
    if (this.#state.watching) {
      const last = Math.max(0, this.#transcript.lines.length - this.#height());
      const top = Math.max(0, (this.#top ?? last) + step);
      this.#top = top >= last ? undefined : top;
    } else {
      const { jobs, index } = this.#selection();
      this.#state.agent = jobs[Math.min(jobs.length - 1, Math.max(0, index + step))]?.agent;
    }
  }

  #listLines(jobs: Job[], index: number): string[] {
    const first = Math.max(0, Math.min(index - Math.floor(this.#height() / 2), jobs.length - this.#height()));
    const rows = jobRows(this.#team, jobs.slice(first, first + this.#height()), this.#theme);
    return rows.map((row, offset) => `${first + offset === index ? this.#theme.fg("accent", "→") : " "} ${row}`);
  }

  #transcriptLines(job: Job, width: number): string[] {
    const { transcripts, ledger } = this.#team;
    const agent = ledger.agentOf(job);
    // A running agent's session is in memory; a parked one's is read once.
    const progress = job.state === "running" ? transcripts.entries(agent).length : job.state;
    const key = `${job.id} ${progress} ${width}`;
    if (key !== this.#transcript.key) {
      const text = plainText(renderHistory(transcripts.entries(agent))).replaceAll("\t", "   ") || "Nothing yet.";
      const paint = (line: string): string =>
        /^## (Message|Agent)$/.test(line) ? this.#theme.fg("accent", line.slice(3)) : line;
      this.#transcript = {
        key,
        lines: text.split("\n").flatMap((line) => wrapTextWithAnsi(paint(line), Math.max(1, width))),
      };
    }
    const { lines } = this.#transcript;
    const top = this.#top ?? Math.max(0, lines.length - this.#height());
    return lines.slice(top, top + this.#height());
  }
}
