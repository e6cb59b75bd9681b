// Whether a file holds what a search looks for.
import type { Files } from "../../../kit/process/disk.ts";
import type { Work } from "../../../kit/process/slices.ts";
import type { Certainty } from "./certainty.ts";

const CHUNK_BYTES = 256 * 1024;
const MAX_BYTES = 256 * 1024 * 1024;

/** For one sweep, which reads only so much in all. */
export class Contents {
  readonly #needles: string[] | undefined;
  readonly #files: Files;
  #bytesLeft = MAX_BYTES;

  constructor(needles: readonly string[] | undefined, files: Files) {
    this.#needles = needles?.map((needle) => needle.toLowerCase());
    this.#files = files;
  }

  *matches(path: string): Work<Certainty> {
    const needles = this.#needles;
    if (!needles) return "yes";
    const overlap = Math.max(1, ...needles.map(({ length }) => length));
    let text = "";
    for (let start = 0; this.#bytesLeft > 0; start += CHUNK_BYTES) {
      const chunk = this.#files.bytes(path, start, CHUNK_BYTES);
      if (!chunk) return "maybe";
      this.#bytesLeft -= chunk.length;
      // ripgrep also reads UTF-16, where every other byte of plain text is zero.
      text = text.slice(-overlap) + chunk.toString().replaceAll("\0", "").toLowerCase();
      if (needles.some((needle) => text.includes(needle))) return "yes";
      if (chunk.length < CHUNK_BYTES) return "no";
      yield;
    }
    return "maybe";
  }
}
