import { pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createInflateRaw, createUnzip, createZstdDecompress } from "node:zlib";

type Chunks = AsyncIterable<Buffer>;

/** Looks at the first `size` bytes or so; `all` still yields every byte. */
export async function peek(chunks: Chunks, size: number): Promise<{ head: Buffer; all: Chunks }> {
  const iterator = chunks[Symbol.asyncIterator]();
  const seen: Buffer[] = [];
  for (let length = 0; length < size; ) {
    const { done, value } = await iterator.next();
    if (done) break;
    seen.push(value);
    length += value.length;
  }
  async function* all(): Chunks {
    yield* seen;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head: Buffer.concat(seen), all: all() };
}

function decoderFor(encoding: string, head: Buffer): Transform | undefined {
  if (encoding === "br") return createBrotliDecompress();
  if (encoding === "zstd") return createZstdDecompress();
  if (encoding === "gzip" || encoding === "x-gzip") return createUnzip();
  // Servers send "deflate" both with and without its zlib header.
  if (encoding === "deflate") return (head.readUInt8() & 0x0f) === 8 ? createUnzip() : createInflateRaw();
  return undefined;
}

export async function* decompressed(source: Chunks, contentEncoding = ""): Chunks {
  const encodings = contentEncoding.toLowerCase().match(/[\w-]+/g) ?? [];
  if (encodings.length > 5) throw new Error("the reply is compressed more than five times over");
  let chunks = source;
  for (const encoding of encodings.reverse()) {
    const { head, all } = await peek(chunks, 1);
    const decoder = head.length > 0 ? decoderFor(encoding, head) : undefined;
    // The pipeline destroys the decoder with its error, which reaches whoever reads it.
    chunks = decoder ? pipeline(all, decoder, () => {}) : all;
  }
  yield* chunks;
}

/** Passes at most `maxBytes` to `write`, and stops the download there. */
export async function drain(
  chunks: Chunks,
  maxBytes: number,
  write: (chunk: Buffer) => unknown,
): Promise<{ size: number; truncated: boolean }> {
  let size = 0;
  for await (const chunk of chunks) {
    await write(chunk.subarray(0, maxBytes - size));
    size += chunk.length;
    if (size > maxBytes) return { size: maxBytes, truncated: true };
  }
  return { size, truncated: false };
}

export async function collect(chunks: Chunks, maxBytes: number): Promise<{ bytes: Buffer; truncated: boolean }> {
  const parts: Buffer[] = [];
  const { truncated } = await drain(chunks, maxBytes, (chunk) => parts.push(chunk));
  return { bytes: Buffer.concat(parts), truncated };
}
