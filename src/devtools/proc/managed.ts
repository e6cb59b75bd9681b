import { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import { errorMessage } from "../../kit/output/text.ts";
import type { ShellLaunch } from "../../kit/ports/guard.ts";
import { killGroup, type ProcessTree, spawnTree } from "../../kit/process/processes.ts";
import { Log } from "./log.ts";
import type { ProcSettings } from "./settings.ts";

export type Reader = "model" | "user";

export interface ProcessSpec {
  name: string;
  command: string;
  cwd: string;
  launch: ShellLaunch;
  /** The child agent that started it. */
  owner?: string;
  /** The guard's mode when it started. */
  mode?: string;
  /** Its end does not wake the model. */
  quiet?: boolean;
}

export const GRACE_MS = 3000;
const EXAMINED_LINES = 100;
const MAX_UNREAD_INPUT_BYTES = 1024 * 1024;

/** One background command, with all that it starts. */
export class ManagedProcess extends EventEmitter<{ output: []; end: [] }> {
  readonly spec: ProcessSpec;
  readonly log: Log;
  readonly cursors: Record<Reader, number> = { model: 0, user: 0 };
  readonly startedAt = Date.now();
  readonly ended: Promise<void>;
  readonly #tree: ProcessTree;
  endedAt: number | undefined;
  state = "running";
  stoppedBy: Reader | undefined;
  /** Whether the model has been told of its end, or is about to be. */
  isAnnounced = false;
  /** Input that a shell would not have run yet; the guard judges it again with what follows. */
  pendingInput = "";

  constructor(spec: ProcessSpec, settings: ProcSettings) {
    super();
    this.spec = spec;
    this.log = new Log(settings);
    this.#tree = spawnTree(spec.launch.file, spec.launch.args, { cwd: spec.cwd, env: spec.launch.env });
    this.ended = new Promise((resolve) => this.once("end", resolve));
    const { child } = this.#tree;
    for (const [stream, pipe] of [["out", child.stdout] as const, ["err", child.stderr] as const]) {
      pipe?.on("data", (chunk: Buffer) => {
        this.log.append(stream, chunk);
        this.emit("output");
      });
    }
    child.stdin?.on("error", () => {});
    // A server must not keep `pi -p` alive.
    for (const handle of [child, ...(child.stdio as (Socket | null)[])]) handle?.unref();
    child.on("error", (error) => this.#end(`failed to start: ${errorMessage(error)}`));
    // After `server &`, the shell succeeds and the server goes on. After a failure, nothing should.
    child.on("exit", (code) => code !== 0 && this.#tree.kill());
    child.on("close", async (code, signal) => {
      await this.#noteSandbox(this.stoppedBy ? null : code);
      this.#end(code === null ? `killed by ${signal}` : `exited ${code}`);
    });
  }

  get name(): string {
    return this.spec.name;
  }

  get pid(): number | undefined {
    return this.#tree.child.pid;
  }

  get isRunning(): boolean {
    return this.endedAt === undefined;
  }

  get inboxId(): string {
    return `proc:${this.name}:${this.startedAt}`;
  }

  write(input: string, close = false): void {
    const { stdin } = this.#tree.child;
    if (!this.isRunning) throw new Error(`${this.name} has ${this.state}, so it takes no input. Run it again.`);
    if (!stdin?.writable) throw new Error(`The input of ${this.name} is closed. Run it again to write to it.`);
    if (stdin.writableLength > MAX_UNREAD_INPUT_BYTES)
      throw new Error(`${this.name} has not read 1 MB of earlier input, so nothing was written. Check its logs.`);
    this.pendingInput = (this.pendingInput + input).replace(/^.*(?<!\\)\n/s, "");
    if (close) stdin.end(input);
    else stdin.write(input);
  }

  /** Sends the signal, and SIGKILL if that is not enough. Resolves once it has ended. */
  async stop(by: Reader, signal: NodeJS.Signals = "SIGTERM", graceMs: number = GRACE_MS): Promise<void> {
    if (!this.isRunning) return;
    this.stoppedBy = by;
    killGroup(this.#tree.child, signal);
    if (signal !== "SIGKILL" && (await this.endsWithin(graceMs))) return;
    this.#tree.kill();
    if (await this.endsWithin(500)) return;
    // Something out of reach holds its output open.
    for (const pipe of this.#tree.child.stdio) pipe?.destroy();
    await this.endsWithin(200);
  }

  endsWithin(milliseconds: number): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, milliseconds, false);
      void this.ended.then(() => {
        clearTimeout(timer);
        resolve(true);
      });
    });
  }

  async #noteSandbox(exitCode: number | null): Promise<void> {
    const output = this.log.tail(EXAMINED_LINES).map(({ text }) => text);
    const review = await this.spec.launch.run?.finish({ output: output.join("\n"), exitCode });
    this.log.finishLine("err");
    for (const note of review?.notes ?? []) this.log.append("err", Buffer.from(`[sandbox] ${note}\n`));
  }

  #end(state: string): void {
    if (!this.isRunning) return;
    this.log.finishLine("out");
    this.log.finishLine("err");
    this.state = this.stoppedBy ? `stopped (${state})` : state;
    this.endedAt = Date.now();
    this.emit("end");
  }
}
