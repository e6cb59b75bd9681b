// Keeps track of the commands in the sandbox, and clears up after each once nothing of it runs.
import { mkdirSync, rmdirSync } from "node:fs";
import { attempt } from "../../kit/process/disk.ts";
import type { Backend, Enclosure, Job } from "./backend.ts";

const WATCH_MS = 400;
/** How long the caller is given to start a command. */
const START_MS = 10_000;
/** Where what a command left running cannot be seen, this many of the latest keep their way to the network. */
const MAX_UNSEEN = 200;

export interface Tenant {
  /** Called at each look while it runs. */
  look(): void;
  /** Nothing of it runs any more. */
  leave(): void;
}

export interface Stay extends Omit<Enclosure, "onEnd" | "close"> {
  /** The command itself has ended. */
  end(): Promise<void>;
}

interface Room {
  enclosure: Enclosure;
  tenant?: Tenant;
  startsBy: number;
  hasEnded: boolean;
}

export class Sandbox {
  readonly backend: Backend;
  readonly #rooms = new Set<Room>();
  readonly #unseen: Enclosure[] = [];
  /** Empty folders that were made to mount on. */
  readonly #mountPoints = new Set<string>();
  #entering = 0;
  #watch: NodeJS.Timeout | undefined;
  #isLooking = false;

  constructor(backend: Backend) {
    this.backend = backend;
    process.once("exit", () => this.#removeMountPoints());
  }

  async enter(job: Job, tenant?: Tenant): Promise<Stay> {
    this.#entering++;
    try {
      for (const { path, access } of job.plan.entries) {
        if (access === "placeholder" || access === "scratch") this.makeMountPoint(path);
      }
      const enclosure = await this.backend.enclose(job);
      const room = { enclosure, tenant, startsBy: Date.now() + START_MS, hasEnded: false };
      this.#rooms.add(room);
      this.#watch ??= setInterval(() => void this.#lookAround(), WATCH_MS).unref();
      return { ...enclosure, end: () => this.#end(room) };
    } finally {
      this.#entering--;
    }
  }

  /** It is removed, if still empty, once no command runs. */
  makeMountPoint(path: string): void {
    attempt(() => {
      mkdirSync(path);
      this.#mountPoints.add(path);
    });
  }

  async #end(room: Room): Promise<void> {
    room.hasEnded = true;
    room.enclosure.onEnd?.();
    this.#vacateIfEmpty(room);
    // A server that it left is published at once, and one that has ended no longer.
    if (this.#rooms.has(room) || this.backend.served?.().size) await this.#tend();
  }

  async #lookAround(): Promise<void> {
    if (this.#isLooking) return;
    this.#isLooking = true;
    for (const room of this.#rooms) {
      room.tenant?.look();
      this.#vacateIfEmpty(room);
    }
    await this.#tend();
    this.#isLooking = false;
  }

  /** It fails only when the sandbox has died, which the next command finds out. */
  async #tend(): Promise<void> {
    await this.backend.tend?.().catch(() => {});
  }

  #vacateIfEmpty(room: Room): void {
    const { enclosure, tenant, hasEnded, startsBy } = room;
    const { remains } = enclosure;
    const mayBeOver = hasEnded || (remains !== undefined && Date.now() > startsBy);
    if (!mayBeOver || remains?.exist() || !this.#rooms.delete(room)) return;
    tenant?.leave();
    if (remains) enclosure.close();
    else if (this.#unseen.push(enclosure) > MAX_UNSEEN) this.#unseen.shift()?.close();
    if (this.#rooms.size > 0) return;
    clearInterval(this.#watch);
    this.#watch = undefined;
    if (this.#entering === 0) this.#removeMountPoints();
  }

  /** One that has gained content is the user's now, and stays. */
  #removeMountPoints(): void {
    for (const path of this.#mountPoints) attempt(() => rmdirSync(path));
    this.#mountPoints.clear();
  }
}
