// One network and process namespace for all of a Pi's sandboxed commands, so that they reach each other.
import type { ChildProcess } from "node:child_process";
import type { Server, Socket } from "node:net";
import { text as readText } from "node:stream/consumers";
import { oneLine } from "../../../kit/output/text.ts";
import { findProgram, killGroup, spawnGroup } from "../../../kit/process/processes.ts";
import { workerPath } from "../../../kit/storage/paths.ts";
import { MissingProgram } from "../backend.ts";
import { trustedPath } from "../environment.ts";
import type { RelayOrder } from "./relay.worker.ts";

const START_LIMIT_MS = 15_000;
/**
 * Covered with a file system in memory, which goes with Pi. Every Linux has this folder and no project lies in it.
 * Commands get a `/dev` of their own, so none of them sees it.
 */
export const PRIVATE_FOLDER = "/dev/pts";

export interface Programs {
  bwrap: string;
  nsenter: string;
  env: string;
  prlimit?: string;
}

export class Namespaces {
  /** Of the namespace's first process, as seen from outside. */
  readonly pid: number;
  isAlive = true;
  readonly programs: Programs;
  readonly #relay: ChildProcess;
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>();
  #orders = 0;

  static async start(project: string): Promise<Namespaces> {
    const programs = findPrograms(project);
    // The first process ignores SIGCHLD, which reaps orphans, and ends everything when Pi's end of its input closes.
    const first = [programs.env, "--ignore-signal=CHLD", "cat"];
    const flags = ["--unshare-net", "--unshare-pid", "--as-pid-1"];
    const mounts = ["--dev-bind", "/", "/", "--proc", "/proc", "--tmpfs", PRIVATE_FOLDER];
    const holder = spawnGroup(programs.bwrap, ["--unshare-user", ...flags, ...mounts, "--info-fd", "3", ...first], {
      cwd: "/",
      env: { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" },
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    });
    const limit = setTimeout(() => killGroup(holder), START_LIMIT_MS);
    try {
      return new Namespaces(programs, holder, await firstProcess(holder));
    } catch (error) {
      killGroup(holder);
      throw error;
    } finally {
      clearTimeout(limit);
    }
  }

  private constructor(programs: Programs, holder: ChildProcess, pid: number) {
    this.pid = pid;
    this.programs = programs;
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

  /** How Pi reaches a path as the namespace has it. */
  fromOutside(path: string): string {
    return `/proc/${this.pid}/root${path}`;
  }

  stop(): void {
    this.#relay.kill("SIGKILL");
  }

  /** A server on the sandbox's loopback, whose connections arrive in Pi. */
  async listen(port: number, host = "127.0.0.1"): Promise<Server> {
    return (await this.#order<Server>({ action: "listen", host, port })).unref();
  }

  connect(port: number, host: string): Promise<Socket> {
    return this.#order({ action: "connect", host, port });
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

function findPrograms(project: string): Programs {
  const path = trustedPath(project);
  const find = (name: string): string => {
    const file = findProgram(name, path);
    if (!file) throw new MissingProgram(name, "bubblewrap and util-linux");
    return file;
  };
  return { bwrap: find("bwrap"), nsenter: find("nsenter"), env: find("env"), prlimit: findProgram("prlimit", path) };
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
