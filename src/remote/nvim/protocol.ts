// pi-nvim's messages: one line of JSON in, one line of JSON out.
import type { Socket } from "node:net";
import { errorMessage, isRecord } from "../../kit/output/text.ts";

const MAX_LINE_CHARS = 4_000_000;
const IDLE_MS = 60_000;

type Reply = { ok: true; type?: "pong" } | { ok: false; error: string };

export function converse(socket: Socket, onPrompt: (message: string) => void): void {
  const reply = (answer: Reply): boolean => socket.write(`${JSON.stringify(answer)}\n`);
  const take = (line: string): void => {
    if (line.trim() && !reply(answerTo(line, onPrompt))) socket.pause();
  };
  let partial = "";
  socket.setEncoding("utf8").setTimeout(IDLE_MS, () => socket.destroy());
  socket.on("error", () => {}).on("drain", () => socket.resume());
  socket.on("data", (chunk: string) => {
    if (socket.writableEnded) return;
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) take(line);
    if (partial.length <= MAX_LINE_CHARS) return;
    partial = "";
    reply({ ok: false, error: `A message may hold ${MAX_LINE_CHARS.toLocaleString("en-US")} characters. Send less.` });
    socket.end();
  });
  socket.on("end", () => {
    take(partial);
    socket.end();
  });
}

function answerTo(line: string, onPrompt: (message: string) => void): Reply {
  try {
    const request: unknown = JSON.parse(line.trim());
    const { type, message } = isRecord(request) ? request : { type: undefined, message: undefined };
    if (type === "ping") return { ok: true, type: "pong" };
    if (type !== "prompt") throw new Error('"type" must be "ping" or "prompt".');
    if (typeof message !== "string" || !message.trim()) throw new Error('A prompt needs text in "message".');
    onPrompt(message);
    return { ok: true };
  } catch (error) {
    return { ok: false, error: error instanceof SyntaxError ? "The line is not JSON." : errorMessage(error) };
  }
}
