// One network and process namespace for all of a Pi's sandboxed commands, so that they reach each other.
import type { ChildProcess } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Server, Socket } from "node:net";
import { delimiter } from "node:path";
import { text as readText } from "node:stream/consumers";
import { oneLine } from "../../kit/output/text.ts";
import { attempt } from "../../kit/process/disk.ts";
import { findProgram, killGroup, run, spawnGroup } from "../../kit/process/processes.ts";
import { isWithin, workerPath } from "../../kit/storage/paths.ts";
import type { RelayOrder } from "./relay.worker.ts";

const START_LIMIT_MS = 15_000;
const ISOLATION = ["--unshare-user", "--unshare-ipc", "--cap-drop", "ALL"];
// nsenter and bwrap outwait the command, so that it has time to handle a signal sent to its group.
const OUTER_SCRIPT = `trap '' INT TERM HUP USR1 USR2; pid=$1 bwrap=$2; shift 2
exec "$0" -t "$pid" -U -n -p -m --preserve-credentials "$bwrap" --chdir "$(pwd -P)" "$@"`;

interface Programs {
  bwrap: string;
  nsenter: string;
  env: string;
}

export class MissingProgram extends Error {}

export class Namespaces {
  /** Of the namespace's first process, as seen from outside. */
  readonly pid: number;
  isAlive = true;
  readonly #programs: Programs;
  readonly #relay: ChildProcess;
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>();
  #orders = 0;

  /** Resolves once a command has really run inside. */
  static async start(project: string): Promise<Namespaces> {
    const programs = findPrograms(project);
    // The first process ignores SIGCHLD, which reaps orphans, and ends everything when Pi's end of its input closes.
    const first = [programs.env, "--ignore-signal=CHLD", "cat"];
    const flags = ["--unshare-net", "--unshare-pid", "--as-pid-1", "--dev-bind", "/", "/", "--proc", "/proc"];
    const holder = spawnGroup(programs.bwrap, ["--unshare-user", ...flags, "--info-fd", "3", ...first], {
      cwd: "/",
      env: { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" },
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    });
    const limit = setTimeout(() => killGroup(holder), START_LIMIT_MS);
    try {
      const namespaces = new Namespaces(programs, holder, await firstProcess(holder));
      const [file = "", ...args] = namespaces.wrap(["--ro-bind", "/", "/", "--dev", "/dev"], ["true"]);
      const trial = await run(file, args, { cwd: "/", timeoutMs: START_LIMIT_MS });
      if (trial.code !== 0) throw new Error(oneLine(trial.stderr) || "the trial command failed");
      (await namespaces.listen(0)).close();
      return namespaces;
    } catch (error) {
      killGroup(holder);
      throw error;
    } finally {
      clearTimeout(limit);
    }
  }

  private constructor(programs: Programs, holder: ChildProcess, pid: number) {
    this.pid = pid;
    this.#programs = programs;
    const enter = ["-t", `${pid}`, "-U", "-n", "--preserve-credentials"];
    this.#relay = spawnGroup(programs.nsenter, [...enter, process.execPath, workerPath("relay")], {
      cwd: "/",
      env: {},
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.#relay.on("message", ({ id, error }: { id: number; error?: string }, handle) => {
      if (error) this.#waiting.get(id)?.reject(new Error(error));
      else this.#waiting.get(id)?.resolve(handle);
      this.#waiting.delete(id);
    });
    const end = (): void => {
      this.isAlive = false;
      for (const child of [holder, this.#relay]) if (child.exitCode === null && !child.signalCode) killGroup(child);
      for (const { reject } of this.#waiting.values()) reject(new Error("the sandbox's network relay ended"));
    };
    for (const child of [holder, this.#relay]) child.on("error", end).on("exit", end).unref();
    for (const stream of holder.stdio) (stream as Socket | null)?.unref();
    this.#relay.channel?.unref();
  }

  /** The program and arguments that run `command` inside, in the folder that they are started in. */
  wrap(bwrapArgs: string[], command: string[]): string[] {
    const { bwrap, nsenter, env } = this.#programs;
    const inner = [...ISOLATION, ...bwrapArgs, "--", env, "--default-signal", ...command];
    return ["/bin/sh", "-c", OUTER_SCRIPT, nsenter, `${this.pid}`, bwrap, ...inner];
  }

  /** A server on the sandbox's loopback, whose connections arrive in Pi. */
  async listen(port: number): Promise<Server> {
    return (await this.#order<Server>({ action: "listen", host: "127.0.0.1", port })).unref();
  }

  connect(port: number, host: string): Promise<Socket> {
    return this.#order({ action: "connect", host, port });
  }

  /** Whether any command, or anything that one left behind, still runs. */
  isBusy(): boolean {
    const folder = `/proc/${this.pid}/root/proc`;
    const isRunning = (id: string): boolean =>
      /\) [^Z] [^)]*$/.test(attempt(() => readFileSync(`${folder}/${id}/stat`, "utf8")) ?? "");
    return (attempt(() => readdirSync(folder)) ?? []).some((id) => Number(id) > 1 && isRunning(id));
  }

  async #order<Handle>(order: Omit<RelayOrder, "id">): Promise<Handle> {
    const reply = Promise.withResolvers<unknown>();
    const id = ++this.#orders;
    this.#waiting.set(id, reply);
    this.#relay.send({ ...order, id }, (error) => error && reply.reject(error));
    // The timer also keeps Pi from exiting while it waits.
    const limit = setTimeout(() => reply.reject(new Error("the sandbox's network relay is silent")), START_LIMIT_MS);
    return (await reply.promise.finally(() => clearTimeout(limit))) as Handle;
  }
}

/** Never from the project, which sandboxed commands can write. */
function findPrograms(project: string): Programs {
  const isOwn = (folder: string): boolean => isWithin(project, folder) && !/^\/(usr\/)?bin$/.test(folder);
  const folders = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => folder.startsWith("/") && !isOwn(folder));
  const find = (name: string): string => {
    const file = findProgram(name, folders.join(delimiter));
    if (!file) throw new MissingProgram(`${name} is not installed`);
    return file;
  };
  return { bwrap: find("bwrap"), nsenter: find("nsenter"), env: find("env") };
}

/** Waits for `cat` to echo a line, since bwrap reports the id before the namespaces are ready. */
async function firstProcess(holder: ChildProcess): Promise<number> {
  let complaint = "";
  holder.stderr?.on("data", (chunk) => {
    complaint += chunk;
  });
  const ready = new Promise((resolve, reject) => {
    holder.stdout?.once("data", resolve);
    holder.once("error", reject).once("close", () => reject(new Error(oneLine(complaint) || "bwrap ended at once")));
  });
  holder.stdin?.on("error", () => {}).write("\n");
  const [info] = await Promise.all([readText(holder.stdio[3] as Socket), ready]);
  return JSON.parse(info)["child-pid"];
}
