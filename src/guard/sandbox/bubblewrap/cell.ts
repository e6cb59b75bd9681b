// The files and sockets that exist for one command: its stand-ins, and what starts it.
import { once } from "node:events";
import { mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { attempt } from "../../../kit/process/disk.ts";
import { type Namespaces, PRIVATE_FOLDER } from "./namespaces.ts";

/** Its methods return paths as bubblewrap sees them. */
export class Cell {
  readonly #folder: string;
  readonly #namespaces: Namespaces;
  /** By the hidden file that each stands in for. */
  readonly #watched = new Map<string, string>();
  readonly #servers: Server[] = [];
  #count = 0;

  constructor(id: string, namespaces: Namespaces) {
    this.#folder = `${PRIVATE_FOLDER}/${id}`;
    this.#namespaces = namespaces;
    mkdirSync(namespaces.fromOutside(this.#folder));
  }

  file(content: string | Buffer): string {
    const path = this.#nextPath();
    writeFileSync(this.#namespaces.fromOutside(path), content, { mode: 0o400 });
    return path;
  }

  /** A file whose access time shows whether it has been read. */
  watchedFile(hidden: string, content: string): string {
    const path = this.file(content);
    utimesSync(this.#namespaces.fromOutside(path), 0, new Date());
    this.#watched.set(hidden, this.#namespaces.fromOutside(path));
    return path;
  }

  /** A folder that ignores itself, so `git stash -u` passes it by. */
  ignoredFolder(): string {
    const path = this.#nextPath();
    mkdirSync(this.#namespaces.fromOutside(path));
    writeFileSync(this.#namespaces.fromOutside(`${path}/.gitignore`), "*\n");
    return path;
  }

  async socket(onConnection: (client: Socket) => void): Promise<string> {
    const path = this.#nextPath();
    const server = createServer({ pauseOnConnect: true }, onConnection).unref();
    this.#servers.push(server);
    await once(server.listen(this.#namespaces.fromOutside(path)), "listening");
    return path;
  }

  /** The hidden files whose stand-ins were read, or made writable and then changed. */
  opened(): string[] {
    const wasTouched = (standIn: string): boolean => {
      const stats = attempt(() => statSync(standIn));
      return stats !== undefined && (stats.atimeMs > 0 || (stats.mode & 0o200) !== 0);
    };
    return [...this.#watched].filter(([, standIn]) => wasTouched(standIn)).map(([hidden]) => hidden);
  }

  close(): void {
    for (const server of this.#servers) server.close();
    attempt(() => rmSync(this.#namespaces.fromOutside(this.#folder), { recursive: true }));
  }

  #nextPath(): string {
    return `${this.#folder}/${++this.#count}`;
  }
}
