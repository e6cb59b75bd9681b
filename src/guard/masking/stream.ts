import type { MaskedStream } from "../../kit/ports/masking.ts";
import type { Replacer } from "./replacer.ts";

const MAX_PEEK_LENGTH = 3;
const NOTHING = Buffer.alloc(0);

/** `current` is asked at each chunk, since a server outlives changes to its files. */
export function maskedStream(current: () => Replacer): MaskedStream {
  let held = "";
  const pass = (chunk: Buffer, mayGoOn: boolean): Buffer => {
    const search = current().inBytes;
    if (search.isEmpty && held === "") return chunk;
    const text = chunk.toString("latin1");
    const { masked, rest } = search.replace(held + text, mayGoOn);
    held = rest;
    return masked === text ? chunk : Buffer.from(masked, "latin1");
  };
  return {
    write: (chunk) => pass(chunk, true),
    peek: () => (held.length <= MAX_PEEK_LENGTH ? Buffer.from(held, "latin1").toString() : ""),
    end: () => (held === "" ? NOTHING : pass(NOTHING, false)),
  };
}
