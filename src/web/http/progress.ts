import type { IncomingMessage } from "node:http";

const EVERY_MS = 400;

/** Shows one line under a running tool call. */
export type Progress = (text: string) => void;

export function megabytes(bytes: number): string {
  return `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

/** Passes a body on. A quick download reports nothing. */
export async function* withProgress(message: IncomingMessage, progress?: Progress): AsyncGenerator<Buffer> {
  const total = Number(message.headers["content-length"]);
  let received = 0;
  let reportedAt = performance.now();
  for await (const chunk of message as AsyncIterable<Buffer>) {
    received += chunk.length;
    if (performance.now() - reportedAt > EVERY_MS) {
      reportedAt = performance.now();
      progress?.(`Downloading: ${megabytes(received)}${total > 0 ? ` of ${megabytes(total)}` : ""}`);
    }
    yield chunk;
  }
}
