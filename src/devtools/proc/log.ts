import { plainText } from "../../kit/output/text.ts";
import type { Stream } from "../../kit/ports/processes.ts";

export interface LogLine {
  /** From 0, across both streams. */
  number: number;
  stream: Stream;
  text: string;
}

/** Whole lines as they arrived. They are decoded only when read, so a flood costs little. */
interface Block {
  stream: Stream;
  bytes: Buffer;
  first: number;
  count: number;
}

const NEWLINE = 10;
const EMPTY = Buffer.alloc(0);
/** Output with no newline is broken into lines of about this size. */
const MAX_UNFINISHED_BYTES = 16 * 1024;

/** The latest output of one process, bounded by lines and bytes, in memory only. */
export class Log {
  readonly #limits: { logLines: number; logBytes: number };
  readonly #blocks: Block[] = [];
  readonly #unfinished: Record<Stream, Buffer> = { out: EMPTY, err: EMPTY };
  readonly #peeks: Record<Stream, string> = { out: "", err: "" };
  #bytes = 0;
  /** The number that the next line gets. */
  end = 0;

  constructor(limits: { logLines: number; logBytes: number }) {
    this.#limits = limits;
  }

  /** The number of the oldest line kept. */
  get start(): number {
    return Math.max(this.#blocks[0]?.first ?? this.end, this.end - this.#limits.logLines);
  }

  /** Takes `chunk` over: its memory is freed when its lines are dropped. `peek` shows until the next chunk. */
  append(stream: Stream, chunk: Buffer, peek = ""): void {
    this.#peeks[stream] = peek;
    const first = chunk.indexOf(NEWLINE);
    const last = chunk.lastIndexOf(NEWLINE);
    // Only the line that spans two chunks is copied, or a flood would leave twice the garbage.
    const joined = Buffer.concat([this.#unfinished[stream], first < 0 ? chunk : chunk.subarray(0, first)]);
    if (first >= 0) this.#keep(stream, joined);
    if (last > first) this.#keep(stream, chunk.subarray(first + 1, last));
    this.#unfinished[stream] = first < 0 ? joined : Buffer.from(chunk.subarray(last + 1));
    if (this.#unfinished[stream].length > MAX_UNFINISHED_BYTES) this.finishLine(stream);
  }

  /** A line of the rig's own, which does not cut into one that the process is still writing. */
  addLine(text: string): void {
    this.#keep("err", Buffer.from(text));
  }

  finishLine(stream: Stream): void {
    if (this.#unfinished[stream].length > 0) this.#keep(stream, this.#unfinished[stream]);
    this.#unfinished[stream] = EMPTY;
  }

  /** Kept lines from this number on. */
  read(from: number): LogLine[] {
    const first = Math.max(from, this.start);
    const index = this.#blocks.findLastIndex((block) => block.first <= first);
    return this.#blocks.slice(Math.max(0, index)).flatMap((block) =>
      block.bytes
        .toString()
        .split("\n")
        .map((text, offset) => ({ number: block.first + offset, stream: block.stream, text }))
        .slice(Math.max(0, first - block.first))
        .map((line) => ({ ...line, text: visibleText(line.text) })),
    );
  }

  /** What has no newline yet, such as a prompt. */
  unfinished(): LogLine[] {
    return (["out", "err"] as const)
      .map((stream) => ({
        number: this.end,
        stream,
        text: visibleText(this.#unfinished[stream] + this.#peeks[stream]),
      }))
      .filter(({ text }) => text !== "");
  }

  tail(count: number): LogLine[] {
    return [...this.read(this.end - count), ...this.unfinished()];
  }

  #keep(stream: Stream, bytes: Buffer): void {
    let count = 1;
    for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) count++;
    this.#blocks.push({ stream, bytes, first: this.end, count });
    this.end += count;
    this.#bytes += bytes.length + 1;
    const { logLines, logBytes } = this.#limits;
    for (let oldest = this.#blocks[0]; oldest && this.#blocks.length > 1; oldest = this.#blocks[0]) {
      if (this.#bytes <= logBytes && oldest.first + oldest.count > this.end - logLines) break;
      this.#bytes -= oldest.bytes.length + 1;
      this.#blocks.shift();
      free(oldest.bytes);
    }
  }
}

/** Now, where V8 would first let 64 MB pile up. A small buffer may share Node's pool, and is left to it. */
function free({ buffer, length }: Buffer): void {
  if (length > Buffer.poolSize / 2 && buffer instanceof ArrayBuffer) buffer.transfer(0);
}

/** As a terminal would leave it: a progress bar shows its last state. */
function visibleText(line: string): string {
  return plainText(line.split("\r").findLast(Boolean) ?? "");
}
