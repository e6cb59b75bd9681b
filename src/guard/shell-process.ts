// The shell of one bash call, with all that it starts.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { CommandEnd, Review, ShellLaunch } from "../kit/ports/guard.ts";
import type { Mask } from "../kit/ports/masking.ts";
import type { ProcessEntry } from "../kit/ports/processes.ts";
import { ProcessGroup } from "../kit/process/group.ts";
import { readPipes } from "../kit/process/pipes.ts";
import { killGroup, spawnLasting } from "../kit/process/processes.ts";

const IDLE_MS = 100;
const LINGER_MS = 1000;
const TAIL_LENGTH = 8000;
const MAX_DROPPED_BYTES = 64 * 1024 * 1024;

export class ShellProcess {
  readonly launch: ShellLaunch;
  readonly startedAt = Date.now();
  /** Resolves to the exit code of the shell. */
  readonly exited: Promise<number>;
  /** Where the output goes now. */
  print: ProcessEntry["print"];
  /** The last of what it printed. */
  #tail = "";
  readonly #child: ChildProcess;
  readonly #pipes: Socket[];
  readonly #group: ProcessGroup | undefined;
  readonly #stopReading: () => void;

  constructor(launch: ShellLaunch, cwd: string, mask: Mask, print: ProcessEntry["print"]) {
    this.launch = launch;
    this.print = print;
    const child = spawnLasting(launch.file, launch.args, { cwd, env: launch.env, stdio: ["ignore", "pipe", "pipe"] });
    this.#child = child;
    this.#pipes = [child.stdout, child.stderr] as Socket[];
    this.#group = child.pid === undefined ? undefined : new ProcessGroup(child.pid);
    this.#stopReading = readPipes(child, mask, (stream, chunk, peek) => {
      this.#tail = (this.#tail + chunk.subarray(-TAIL_LENGTH)).slice(-TAIL_LENGTH);
      this.print(stream, chunk, peek);
    });
    this.exited = once(child, "exit").then(
      () => child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"],
    );
  }

  /** The shell's, or once that has ended, that of something it left. */
  get pid(): number | undefined {
    const hasExited = this.#child.exitCode !== null || this.#child.signalCode !== null;
    if (!hasExited) return this.#child.pid;
    return this.#group?.exist() ? this.#group.member : undefined;
  }

  get isOutputOpen(): boolean {
    return this.#pipes.some((pipe) => !pipe.closed);
  }

  hasRemains(): boolean {
    return (this.launch.run?.remains ?? this.#group)?.exist() ?? false;
  }

  kill(signal: NodeJS.Signals = "SIGKILL"): void {
    killGroup(this.#child, signal);
    // A second SIGTERM would cut a clean shutdown short.
    if (signal === "SIGKILL") this.launch.run?.remains?.kill(signal);
  }

  killRemains(signal: NodeJS.Signals): void {
    (this.launch.run?.remains ?? this.#group)?.kill(signal);
  }

  /** So that it does not keep `pi -p` alive. */
  unref(): void {
    for (const handle of [this.#child, ...this.#pipes]) handle.unref();
  }

  /** Holds the output back while the user may be asked, or what the shell left could fill the disk meanwhile. */
  async finish(end: Omit<CommandEnd, "output">): Promise<Review> {
    const { run } = this.launch;
    if (!run) return { notes: [] };
    for (const pipe of this.#pipes) pipe.pause();
    const review = await run.finish({ ...end, output: this.#tail });
    for (const pipe of this.#pipes) pipe.resume();
    return review;
  }

  /** Waits a little for output that is still on its way, as from `> >(tee log)`. */
  async drain(): Promise<void> {
    const received = (): number => this.#pipes.reduce((sum, pipe) => sum + pipe.bytesRead, 0);
    const closed = new Promise((resolve) => this.#child.once("close", resolve));
    for (let waited = 0, seen = -1; this.isOutputOpen && seen !== received() && waited < LINGER_MS; waited += IDLE_MS) {
      seen = received();
      await Promise.race([closed, sleep(IDLE_MS)]);
      // After a stall, the timer comes before the data that waits in the pipe.
      await setImmediate();
    }
  }

  /** A server would die of a closed pipe at its next log line. Only a flood is cut off. */
  dropOutput(): void {
    this.#stopReading();
    for (const pipe of this.#pipes.filter(({ closed }) => !closed)) {
      const limit = pipe.bytesRead + MAX_DROPPED_BYTES;
      pipe.on("data", () => pipe.bytesRead > limit && pipe.destroy()).unref();
    }
  }
}
