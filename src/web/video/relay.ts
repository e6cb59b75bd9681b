// Serves a video from the web to ffmpeg on loopback, so that every connection, redirect and part of a stream is put to
// the network policy. ffmpeg asks only for the ranges that it needs.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path/posix";
import { pipeline } from "node:stream/promises";
import { collect, peek } from "../http/body.ts";
import { type HttpResponse, httpRequest } from "../http/client.ts";
import type { Services } from "../services.ts";

const MAX_MEGABYTES = 500;
const MAX_PLAYLIST_BYTES = 8 * 2 ** 20;
const PLAYLIST_START = "#EXTM3U";
const PASSED_ON = ["content-length", "content-range", "accept-ranges"];
/** A line that is a link, or a tag's attribute. */
const LINK = /^(?!#)\S[^\r\n]*|(?<=URI=")[^"]+/gm;

export interface Source {
  url: string;
  headers: Record<string, string>;
}

export class Relay {
  /** The first reason why ffmpeg did not get what it asked for. */
  failure: unknown;
  readonly #server = createServer((request, response) => void this.#serve(request, response));
  /** By their routes here, which another program cannot guess. */
  readonly #targets = new Map<string, string>();
  readonly #source: Source;
  readonly #timeoutMs: number;
  readonly #services: Services;
  #room = MAX_MEGABYTES * 2 ** 20;

  constructor(source: Source, timeoutMs: number, services: Services) {
    this.#source = source;
    this.#timeoutMs = timeoutMs;
    this.#services = services;
  }

  /** Resolves to the address that ffmpeg is to open. */
  async open(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return this.#addressFor(new URL(this.#source.url));
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  /** ffmpeg tells a stream's parts by their extensions. */
  #addressFor(target: URL): string {
    const route = `/${randomUUID()}${/^\.\w+$/.exec(extname(target.pathname))?.[0] ?? ".ts"}`;
    this.#targets.set(route, target.href);
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}${route}`;
  }

  async #serve({ url: route = "", headers: { range } }: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = this.#targets.get(route);
    if (!url) return void response.writeHead(404).end();
    const left = new AbortController();
    response.once("close", () => left.abort());
    const { authorize, signal = left.signal } = this.#services;
    const headers = { ...this.#source.headers, "accept-encoding": "identity", ...(range ? { range } : {}) };
    const request = { url, method: "GET", headers, timeoutMs: this.#timeoutMs, authorize };
    try {
      await httpRequest({ ...request, signal: AbortSignal.any([signal, left.signal]) }, (reply) =>
        this.#pass(reply, response),
      );
    } catch (error) {
      // ffmpeg hangs up whenever it seeks.
      if (!left.signal.aborted) this.failure ??= error;
      response.destroy();
    }
  }

  async #pass({ url, status, headers, body }: HttpResponse, response: ServerResponse): Promise<void> {
    if (status >= 400 && status !== 416) throw new Error(`${new URL(url).host} answered HTTP ${status} for the video.`);
    const { head, all } = await peek(body, PLAYLIST_START.length);
    if (head.toString("latin1").startsWith(PLAYLIST_START)) {
      const { bytes, truncated } = await collect(all, MAX_PLAYLIST_BYTES);
      if (truncated) throw new Error("The video's playlist is larger than 8 MB.");
      const playlist = bytes.toString().replace(LINK, (link) => this.#addressFor(new URL(link, url)));
      return void response.writeHead(200, { "content-type": "application/vnd.apple.mpegurl" }).end(playlist);
    }
    response.writeHead(
      status,
      Object.fromEntries(Object.entries(headers).filter(([name]) => PASSED_ON.includes(name))),
    );
    await pipeline(this.#counted(all), response);
  }

  async *#counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.#room -= chunk.length;
      if (this.#room < 0) this.failure ??= new Error(`Over ${MAX_MEGABYTES} MB were read. Ask for fewer frames.`);
      if (this.#room < 0) throw this.failure;
      yield chunk;
    }
  }
}
