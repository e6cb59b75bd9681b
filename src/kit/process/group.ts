// Whether anything still runs in a process group.
import { readFileSync } from "node:fs";
import { attempt, disk, succeeds } from "./disk.ts";

export class ProcessGroup {
  readonly #id: number;
  /** A process in it, where the system tells. */
  member: number | undefined;

  constructor(id: number) {
    this.#id = id;
  }

  exist(): boolean {
    if (!succeeds(() => process.kill(-this.#id, 0))) return false;
    if (process.platform !== "linux") return true;
    // A dead process stays in its group until it is reaped, which in many containers is never.
    if (this.member !== undefined && this.#holds(this.member)) return true;
    const ids = disk.list("/proc").map(Number).filter(Number.isInteger);
    this.member = ids.find((id) => this.#holds(id));
    return this.member !== undefined;
  }

  kill(signal: NodeJS.Signals): void {
    attempt(() => process.kill(-this.#id, signal));
  }

  #holds(pid: number): boolean {
    const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "";
    const [state, _parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state !== "Z" && Number(group) === this.#id;
  }
}
