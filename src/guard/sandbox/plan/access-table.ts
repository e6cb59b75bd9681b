// An access plan while it is drawn up.
import { dirname } from "node:path";
import type { Files } from "../../../kit/process/disk.ts";
import { isWithin } from "../../../kit/storage/paths.ts";
import type { Access, Entry } from "./access-plan.ts";

export class AccessTable {
  readonly #entries = new Map<string, Entry>();
  readonly #files: Files;

  constructor(files: Files) {
    this.#files = files;
  }

  /** For the place that each path leads to, if there is one. */
  set(access: Access, paths: readonly string[], contentOf?: (path: string) => string): void {
    for (const written of paths) {
      const kind = this.#files.kind(written);
      if (!kind) continue;
      const path = this.#files.real(written);
      const content = kind === "file" ? contentOf?.(written) : undefined;
      this.#entries.set(path, { path, access, isFolder: kind === "folder", content });
    }
  }

  /** For folders that need not be there yet. */
  setFolders(access: Access, paths: readonly string[]): void {
    for (const path of paths) this.#entries.set(path, { path, access, isFolder: true });
  }

  /** Leaves the path to the entry above it. */
  remove(path: string): void {
    this.#entries.delete(path);
  }

  /** Lifts the protection of a path and all below it. What is hidden stays so. */
  release(path: string): void {
    for (const entry of this.#entries.values()) {
      if (entry.access !== "hide" && isWithin(path, entry.path)) this.remove(entry.path);
    }
  }

  accessTo(path: string): Access | undefined {
    let above = this.#files.real(path);
    while (!this.#entries.has(above) && above !== dirname(above)) above = dirname(above);
    return this.#entries.get(above)?.access;
  }

  toEntries(): Entry[] {
    return [...this.#entries.values()].sort((one, other) => one.path.length - other.path.length);
  }
}
