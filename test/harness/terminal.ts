// Real Pi in a terminal, on a tmux server of its own.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { type Home, PI_CLI } from "./home.ts";
import { until } from "./server.ts";

export interface TerminalOptions {
  args?: string[];
  columns?: number;
  rows?: number;
  /** What to run in place of Pi. */
  command?: string[];
  /** Text that shows when it is ready; the scripted model's name unless given. */
  ready?: string | RegExp;
}

let started = 0;

export class Terminal {
  readonly #home: Home;
  readonly #socket: string;

  static async start(home: Home, options: TerminalOptions = {}): Promise<Terminal> {
    const terminal = new Terminal(home, options);
    await terminal.waitFor(options.ready ?? /scripted/);
    return terminal;
  }

  private constructor(home: Home, { args = [], columns = 100, rows = 30, command }: TerminalOptions) {
    this.#home = home;
    this.#socket = join(home.root, `tmux-${++started}`);
    const settings = ["extended-keys on", "remain-on-exit on", "status off", "escape-time 0"];
    const config = home.write(join(home.root, "tmux.conf"), settings.map((line) => `set -g ${line}\n`).join(""));
    const program = command ?? [process.execPath, PI_CLI, ...home.rigArgs, ...args];
    this.tmux("-f", config, "new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "-c", home.project, ...program);
    home.onDispose(() => this.#end());
  }

  /** Waits for the program too, since Pi saves as it leaves. */
  async #end(): Promise<void> {
    const pid = this.tmux("display-message", "-p", "#{pane_pid}").trim();
    this.tmux("kill-server");
    const state = (): string => spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout;
    await until(() => /^\s*(Z|$)/.test(state()), "the program to end with its terminal");
  }

  tmux(...args: string[]): string {
    return execFileSync("tmux", ["-u", "-S", this.#socket, ...args], { env: this.#home.env, encoding: "utf8" });
  }

  screen(options: { colours?: boolean } = {}): string {
    return this.tmux("capture-pane", "-p", ...(options.colours ? ["-e"] : []));
  }

  type(text: string): void {
    this.tmux("send-keys", "-l", "--", text);
  }

  /** Keys by tmux's names: `Enter`, `Escape`, `M-m`, `C-o`. */
  press(...keys: string[]): void {
    this.tmux("send-keys", ...keys);
  }

  /** Types a line and sends it. A command is pasted, so that no completion menu opens and takes the Enter. */
  async submit(line: string): Promise<void> {
    this.type(line.startsWith("/") ? `\x1b[200~${line}\x1b[201~` : line);
    await this.waitFor(line.slice(-12));
    this.press("Enter");
  }

  resize(columns: number, rows: number): void {
    this.tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`);
  }

  /** Waits until the text shows, and returns the screen. */
  waitFor(wanted: string | RegExp): Promise<string> {
    return this.#waitUntil(wanted, true);
  }

  waitForGone(unwanted: string | RegExp): Promise<string> {
    return this.#waitUntil(unwanted, false);
  }

  #waitUntil(pattern: string | RegExp, present: boolean): Promise<string> {
    const probe = (): string => {
      const screen = this.screen();
      return (typeof pattern === "string" ? screen.includes(pattern) : pattern.test(screen)) === present ? screen : "";
    };
    return until(probe, () => `${pattern} to ${present ? "show" : "go"} on:\n${this.screen()}`);
  }
}
