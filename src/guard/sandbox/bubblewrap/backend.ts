// The Linux back end. All commands share one loopback and one list of processes, and each has its own mounts.
import type { AddressInfo, Socket } from "node:net";
import { attempt } from "../../../kit/process/disk.ts";
import { Queue } from "../../../kit/process/queue.ts";
import type { Backend, Enclosure, Job } from "../backend.ts";
import { proxyVariables } from "../environment.ts";
import { Cell } from "./cell.ts";
import { mountArguments } from "./mounts.ts";
import { Namespaces } from "./namespaces.ts";
import { PortForwarder } from "./ports.ts";
import { MARK, ownerOf, processesOf } from "./processes.ts";
import { outsideSockets, removeStrayMountPoints } from "./sockets.ts";
import { startCommand } from "./start.ts";
import { inodeOf } from "./tcp-table.ts";

/** By then a command that runs long has its mounts. */
const MOUNTED_MS = 2000;
/** Chromium must write a profile, and the user's own is hidden. Each command has its own `/dev/shm`. */
const BROWSER = { CHROME_CONFIG_HOME: "/dev/shm/browser" };

export class Bubblewrap implements Backend {
  readonly name = "bubblewrap";
  readonly #namespaces: Namespaces;
  readonly #ports: PortForwarder;
  readonly #jobs = new Map<string, Job>();
  /** A port that one look opens must not be taken for the user's by another. */
  readonly #turns = new Queue();
  /** The list of processes inside. */
  readonly #table: string;

  static async start(project: string): Promise<Bubblewrap> {
    return new Bubblewrap(await Namespaces.start(project));
  }

  private constructor(namespaces: Namespaces) {
    this.#namespaces = namespaces;
    this.#table = namespaces.fromOutside("/proc");
    this.#ports = new PortForwarder(namespaces, async (port, client, gone) => {
      const job = await this.#jobOf(client, port);
      return job?.admit({ port }, gone) ?? false;
    });
  }

  get isAlive(): boolean {
    return this.#namespaces.isAlive;
  }

  async enclose(job: Job): Promise<Enclosure> {
    const { id, argv, environment, proxy } = job;
    await this.#turns.run(() => this.#ports.mirror());
    const cell = new Cell(id, this.#namespaces);
    const entrance = await this.#namespaces.listen(0);
    entrance.on("connection", (socket) => proxy.emit("connection", socket.unref()));
    const { port } = entrance.address() as AddressInfo;
    this.#ports.own.add(port);
    this.#jobs.set(id, job);
    const sockets = outsideSockets();
    const tidying = setTimeout(removeStrayMountPoints, MOUNTED_MS, sockets).unref();
    const close = (): void => {
      clearTimeout(tidying);
      removeStrayMountPoints(sockets);
      this.#jobs.delete(id);
      entrance.close(() => this.#ports.own.delete(port));
      cell.close();
    };

    try {
      const proxies = proxyVariables(`http://127.0.0.1:${port}`, `http://pi-rig:${id}@127.0.0.1:${port}`);
      const variables = Object.entries({ ...BROWSER, ...environment.inner, ...proxies });
      const settings = variables.flatMap(([name, value]) => ["--setenv", name, value]);
      const options = [...(await mountArguments(job, cell, sockets)), "--symlink", id, MARK, ...settings];
      const [file = "", ...args] = startCommand(argv, options, cell, this.#namespaces);
      return { file, args, env: environment.outer, opened: () => cell.opened(), remains: this.#remainsOf(id), close };
    } catch (error) {
      close();
      throw error;
    }
  }

  tend(): Promise<void> {
    return this.#turns.run(async () => {
      await this.#ports.mirror();
      await this.#ports.publish();
    });
  }

  served(): Map<number, boolean> {
    return new Map([...this.#ports.outward].map(([port, { listening }]) => [port, listening]));
  }

  stop(): void {
    this.#namespaces.stop();
  }

  #remainsOf(id: string): Enclosure["remains"] {
    return {
      exist: () => processesOf(id, this.#table).length > 0,
      kill(signal) {
        for (const pid of processesOf(id, "/proc")) attempt(() => process.kill(pid, signal));
      },
    };
  }

  async #jobOf(client: Socket, port: number): Promise<Job | undefined> {
    const jobs = [...this.#jobs.values()];
    if (jobs.length === 1) return jobs[0];
    const inode = await inodeOf(this.#namespaces.pid, client.remotePort, port);
    const owner = inode && ownerOf(inode, this.#table);
    // A program that only sends may have ended already.
    return this.#jobs.get(owner ?? "") ?? jobs.at(-1);
  }
}
