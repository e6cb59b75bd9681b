// What a sandboxed command may do with each path, and how bubblewrap is told.
import type { Files } from "../../kit/process/disk.ts";
import { fileStandIn, folderStandIn } from "./stand-ins.ts";

type Access = "write" | "read" | "hide" | "placeholder" | "socket";

/** The nearest entry at or above a path decides. Without one, a path is read-only. */
export class AccessTable {
  readonly #entries = new Map<string, Access>();
  readonly #files: Files;

  constructor(files: Files) {
    this.#files = files;
  }

  /** For the place that each path leads to, if there is one. */
  set(access: Access, paths: readonly string[]): void {
    for (const path of paths) {
      if (this.#files.kind(path)) this.#entries.set(this.#files.real(path), access);
    }
  }

  /** For this very name, be it a link or nothing yet. */
  setByName(access: Access, paths: readonly string[]): void {
    for (const path of paths) this.#entries.set(path, access);
  }

  accessTo(path: string): Access | undefined {
    for (let above = this.#files.real(path); above; above = above.slice(0, Math.max(0, above.lastIndexOf("/")))) {
      if (this.#entries.has(above)) return this.#entries.get(above);
    }
    return this.#entries.get("/");
  }

  toArguments(): string[] {
    const rootFlag = this.#entries.get("/") === "write" ? "--bind" : "--ro-bind";
    const below = [...this.#entries].filter(([path]) => path !== "/");
    const outerFirst = below.sort(([one], [other]) => one.length - other.length);
    const mounts = outerFirst.flatMap(([path, access]) => this.#mount(path, access));
    // Last, since what is shown inside a hidden folder needs its mount point made first.
    const hiddenFolders = outerFirst.filter(([path, access]) => access === "hide" && this.#isFolder(path));
    const seals = hiddenFolders.flatMap(([path]) => ["--remount-ro", path]);
    return [rootFlag, "/", "/", "--dev", "/dev", "--proc", "/proc", ...mounts, ...seals];
  }

  #mount(path: string, access: Access): string[] {
    switch (access) {
      case "write":
        return ["--bind-try", path, path];
      case "read":
        return ["--ro-bind-try", path, path];
      case "socket":
        return ["--ro-bind", "/dev/null", path];
      case "placeholder":
        return ["--ro-bind", folderStandIn(), path];
      case "hide":
        return this.#isFolder(path) ? ["--tmpfs", path] : ["--ro-bind", fileStandIn(path), path];
    }
  }

  #isFolder(path: string): boolean {
    return this.#files.kind(path) === "folder";
  }
}
