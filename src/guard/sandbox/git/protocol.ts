// What git's helpers in the sandbox and Pi say to each other. They meet at the command's proxy.
import type { Readable, Writable } from "node:stream";

/** Holds the proxy's address with the command's token. */
export const DESK_VARIABLE = "PI_RIG_DESK";
export const DESK_ADDRESS = "pi-rig.invalid:1";
/** Set for a git whose files Pi has already made room for. */
export const CHECKED_VARIABLE = "PI_RIG_GIT_CHECKED";

/** The empty folder that holds the place of `.pi`. */
export const PLACEHOLDER_VARIABLE = "PI_RIG_PLACEHOLDER";

const HEADER_BYTES = 5;
const MAX_FRAME_BYTES = 32 * 1024 * 1024;

export const FRAME = { request: 1, input: 2, inputEnd: 3, output: 4, error: 5, exit: 6 } as const;

/** A setting with all its new values; none if it is removed. */
export type Change = [key: string, values: string[]];

export type Request =
  | { action: "config"; folder: string; changes: Change[] }
  | { action: "hooks" }
  | { action: "ssh"; args: string[] }
  | { action: "sign"; format: "ssh" | "openpgp"; key: string }
  | { action: "checkout"; argv: string[]; cwd: string; env: Record<string, string | undefined>; paths: string[] };

export function frame(kind: number, payload: Buffer | string = ""): Buffer {
  const body = Buffer.from(payload);
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt8(kind);
  header.writeUInt32BE(body.length, 1);
  return Buffer.concat([header, body]);
}

export async function* framesOf(stream: Readable): AsyncGenerator<{ kind: number; payload: Buffer }> {
  let chunks: Buffer[] = [];
  let size = 0;
  let needed = HEADER_BYTES;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    while (size >= needed) {
      const all = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
      chunks = [all];
      needed = HEADER_BYTES + all.readUInt32BE(1);
      if (needed > MAX_FRAME_BYTES) throw new Error("the message is over 32 MB");
      if (size < needed) break;
      yield { kind: all.readUInt8(0), payload: all.subarray(HEADER_BYTES, needed) };
      chunks = [all.subarray(needed)];
      size -= needed;
      needed = HEADER_BYTES;
    }
  }
}

/** Resolves once the other side has taken it, or is gone. */
export function write(stream: Writable, bytes: Buffer): Promise<unknown> {
  return new Promise((done) => stream.write(bytes, done));
}

export async function sendAll(source: Readable, kind: number, stream: Writable): Promise<void> {
  for await (const chunk of source) await write(stream, frame(kind, chunk));
}
