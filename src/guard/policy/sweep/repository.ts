// What git tracks, read from its index. Starting git would take longer than a decision may.
import { dirname, resolve } from "node:path/posix";
import type { Files } from "../../../kit/process/disk.ts";
import type { Work } from "../../../kit/process/slices.ts";
import { routeFrom } from "../machine.ts";
import type { Certainty } from "./certainty.ts";

const MAX_INDEX_BYTES = 32 * 1024 * 1024;
const MAX_POINTER_BYTES = 4096;
const HEADER_BYTES = 12;
/** An entry starts with 40 bytes from `stat` and a SHA-1. Its flags and its name follow. */
const FLAGS_AT = 60;
const HAS_MORE_FLAGS = 0x4000;
const NAME_LENGTH = 0x0fff;
const ENTRY_ALIGNMENT = 8;

/** The top folder of the work tree that holds this real path. */
export function repositoryAround(folder: string, files: Files): string | undefined {
  if (files.kind(`${folder}/.git`)) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder), files);
}

/** The index is read at the first question. */
export class TrackedFiles {
  readonly #top: string | undefined;
  readonly #files: Files;
  #read: { routes: Set<string> | undefined } | undefined;

  constructor(top: string | undefined, files: Files) {
    this.#top = top;
    this.#files = files;
  }

  *has(path: string): Work<Certainty> {
    if (this.#top === undefined) return "maybe";
    this.#read ??= { routes: yield* routesIn(indexOf(this.#top, this.#files)) };
    const { routes } = this.#read;
    if (!routes) return "maybe";
    return routes.has(folded(routeFrom(this.#top, path))) ? "yes" : "no";
  }
}

function indexOf(top: string, files: Files): Buffer | undefined {
  // In a linked worktree or a submodule, `.git` is a file that names the folder.
  const pointer = files.bytes(`${top}/.git`, 0, MAX_POINTER_BYTES)?.toString();
  const folder = resolve(top, files.spell(/^gitdir: (.*)/.exec(pointer ?? "")?.[1] ?? ".git"));
  // A split index keeps most of its entries in another file.
  if (files.list(folder).some((name) => name.startsWith("sharedindex."))) return undefined;
  return files.bytes(`${folder}/index`, 0, MAX_INDEX_BYTES);
}

/** Undefined unless it is a whole index of version 2 or 3, with SHA-1 names and no sparse folder. */
function* routesIn(index: Buffer | undefined): Work<Set<string> | undefined> {
  if (!index || index.length < HEADER_BYTES || index.toString("latin1", 0, 4) !== "DIRC") return undefined;
  if (![2, 3].includes(index.readUInt32BE(4))) return undefined;
  const routes = new Set<string>();
  let start = HEADER_BYTES;
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    yield;
    if (start + FLAGS_AT + 2 > index.length) return undefined;
    const flags = index.readUInt16BE(start + FLAGS_AT);
    const nameStart = start + FLAGS_AT + (flags & HAS_MORE_FLAGS ? 4 : 2);
    const nameEnd = index.indexOf(0, nameStart);
    if (nameEnd <= nameStart || nameEnd - nameStart !== (flags & NAME_LENGTH)) return undefined;
    const route = index.toString("utf8", nameStart, nameEnd);
    if (route.endsWith("/")) return undefined;
    routes.add(folded(route));
    start += Math.ceil((nameEnd + 1 - start) / ENTRY_ALIGNMENT) * ENTRY_ALIGNMENT;
  }
  return routes;
}

/** The disk may spell a name otherwise than the index does. */
function folded(route: string): string {
  return route.normalize("NFC").toLowerCase();
}
