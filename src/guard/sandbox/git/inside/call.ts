// Has Pi do what git cannot in the sandbox.
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import type { Readable, Writable } from "node:stream";
import { DESK_ADDRESS, DESK_VARIABLE, FRAME, frame, framesOf, type Request, sendAll, write } from "../protocol.ts";

interface Streams {
  input?: Readable;
  output?: Writable;
}

/** Resolves to an exit code. */
export async function callPi(request: Request, { input, output = process.stdout }: Streams = {}): Promise<number> {
  const desk = URL.parse(process.env[DESK_VARIABLE] ?? "");
  if (!desk) throw new Error(`${DESK_VARIABLE} is not set, so git cannot reach Pi. Keep that variable`);
  const login = Buffer.from(`${desk.username}:${desk.password}`).toString("base64");
  const headers = { "proxy-authorization": `Basic ${login}` };
  const call = httpRequest({ host: desk.hostname, port: desk.port, method: "CONNECT", path: DESK_ADDRESS, headers });
  const [, socket] = await once(call.end(), "connect");
  socket.write(frame(FRAME.request, JSON.stringify(request)));
  const sent = input ? sendAll(input, FRAME.input, socket) : Promise.resolve();
  void sent.catch(() => {}).then(() => socket.write(frame(FRAME.inputEnd)));

  for await (const { kind, payload } of framesOf(socket)) {
    if (kind === FRAME.exit) return Number(payload.toString());
    await write(kind === FRAME.output ? output : process.stderr, payload);
  }
  throw new Error("Pi ended the connection");
}
