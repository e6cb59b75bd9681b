// Real Pi in RPC mode. Pi's own RpcClient cannot answer dialogs, and passes on the whole environment.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { textOf } from "../../src/kit/output/text.ts";
import { type Home, PI_CLI } from "./home.ts";
import { call } from "./model.ts";
import { until } from "./server.ts";

export type RpcRecord = { type: string } & Record<string, unknown>;

export interface Dialog extends RpcRecord {
  method: string;
  title: string;
  options?: string[];
}

/** Text picks the first option that contains it, or fills an input. Undefined cancels. */
export type DialogAnswer = string | boolean | undefined;

export interface ToolOutcome {
  text: string;
  isError: boolean;
  details: unknown;
}

export class RpcPi {
  readonly child: ChildProcessWithoutNullStreams;
  readonly events: RpcRecord[] = [];
  readonly dialogs: Dialog[] = [];
  /** The text of every notification. */
  readonly notices: string[] = [];
  stderr = "";
  onDialog: (dialog: Dialog) => DialogAnswer | Promise<DialogAnswer> = () => undefined;
  readonly #home: Home;
  readonly #responses = new Map<unknown, (response: RpcRecord) => void>();
  readonly #exited: Promise<unknown>;
  #requestCount = 0;

  static async start(home: Home, ...args: string[]): Promise<RpcPi> {
    const pi = new RpcPi(home, args);
    await pi.send({ type: "get_state" });
    return pi;
  }

  constructor(home: Home, args: string[] = []) {
    this.#home = home;
    this.child = spawn(process.execPath, [PI_CLI, ...home.rigArgs, "--mode", "rpc", ...args], {
      cwd: home.project,
      env: home.env,
    });
    this.#exited = once(this.child, "exit");
    home.onDispose(() => this.kill("SIGKILL"));
    this.child.stdin.on("error", () => {});
    this.child.stderr.on("data", (chunk) => {
      this.stderr += chunk;
    });
    let partial = "";
    this.child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) this.#receive(JSON.parse(line));
    });
  }

  /** Sends an RPC command and returns its `data`. */
  async send<Data = Record<string, unknown>>(command: RpcRecord): Promise<Data> {
    const id = `request-${++this.#requestCount}`;
    const answered = new Promise<RpcRecord>((resolve) => this.#responses.set(id, resolve));
    this.#write({ ...command, id });
    const response = await Promise.race([answered, this.#exited.then(() => undefined)]);
    this.#responses.delete(id);
    if (!response?.success)
      throw new Error(`${command.type} failed: ${response?.error ?? `Pi exited. ${this.stderr}`}`);
    return response.data as Data;
  }

  /** Sends a prompt and waits until the agent has settled. Returns the events in between. */
  async prompt(message: string): Promise<RpcRecord[]> {
    const from = this.events.length;
    await this.send({ type: "prompt", message });
    await this.waitFor("agent_settled", from);
    return this.events.slice(from);
  }

  /** Runs a slash command and returns the notifications that it showed. */
  async command(line: string): Promise<string> {
    const from = this.notices.length;
    await this.send({ type: "prompt", message: line });
    return this.notices.slice(from).join("\n");
  }

  /** Has the model call one tool, and returns the result. */
  async tool(name: string, args: unknown = {}): Promise<ToolOutcome> {
    this.#home.model.script(call(name, args), "Done.");
    const events = await this.prompt(`Call ${name}.`);
    const end = events.find((event) => event.type === "tool_execution_end" && !event.parentToolCallId);
    if (!end) throw new Error(`${name} was not called. ${this.stderr}`);
    const result = end.result as { content: { type: string }[]; details: unknown };
    return { text: textOf(result.content), isError: end.isError === true, details: result.details };
  }

  /** The same for a rare tool, through `use_tool`. */
  useTool(tool: string, args: unknown = {}): Promise<ToolOutcome> {
    return this.tool("use_tool", { tool, args });
  }

  waitFor(type: string, from = 0): Promise<RpcRecord> {
    const find = (): RpcRecord | undefined => this.events.slice(from).find((event) => event.type === type);
    return until(find, () => `${type}. ${this.stderr}`);
  }

  /** Closes Pi's input, as a client does, and returns its exit code. */
  async quit(): Promise<number | null> {
    this.child.stdin.end();
    await this.#exited;
    return this.child.exitCode;
  }

  async kill(signal: NodeJS.Signals): Promise<void> {
    this.child.kill(signal);
    await this.#exited;
  }

  #write(record: object): void {
    this.child.stdin.write(`${JSON.stringify(record)}\n`);
  }

  #receive(record: RpcRecord): void {
    this.events.push(record);
    if (record.type === "response") this.#responses.get(record.id)?.(record);
    if (record.type !== "extension_ui_request") return;
    if (record.method === "notify") this.notices.push(String(record.message));
    if (["select", "confirm", "input", "editor"].includes(String(record.method))) void this.#answer(record as Dialog);
  }

  async #answer(dialog: Dialog): Promise<void> {
    this.dialogs.push(dialog);
    const answer = await this.onDialog(dialog);
    const response = { type: "extension_ui_response", id: dialog.id };
    if (answer === undefined) this.#write({ ...response, cancelled: true });
    else if (typeof answer === "boolean") this.#write({ ...response, confirmed: answer });
    else this.#write({ ...response, value: choiceFor(answer, dialog.options) });
  }
}

/** A choice that starts with the words comes first: a yes may quote a random path that holds "No". */
function choiceFor(answer: string, options: readonly string[] = []): string {
  const starting = options.find((option) => option.startsWith(answer));
  return starting ?? options.find((option) => option.includes(answer)) ?? answer;
}
