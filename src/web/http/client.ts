import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { Verdict } from "../../kit/caller.ts";
import type { NetworkEffect } from "../../kit/effects.ts";
import { addressesOf } from "./addresses.ts";
import { decompressed } from "./body.ts";
import { Deadline } from "./deadline.ts";
import { HttpFailure, networkFailure, shownUrl } from "./failures.ts";
import { type Hop, nextHop, parseHttpUrl } from "./hops.ts";
import { type Progress, withProgress } from "./progress.ts";
import { NotConnected, proxyFor, sendThroughProxy, sendTo } from "./transport.ts";

const MAX_REDIRECTS = 20;
const DEFAULT_HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; pi-rig)",
  accept: "*/*",
  "accept-encoding": "gzip, deflate, br, zstd",
};

export type Authorize = (effect: NetworkEffect) => Promise<Verdict>;

export interface HttpRequest {
  url: string;
  method: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** For the whole exchange, body included, less the time spent in `authorize`. */
  timeoutMs: number;
  /** True unless given. */
  followRedirects?: boolean;
  signal?: AbortSignal;
  /** Asked before every connection. Undefined only where no policy applies. */
  authorize: Authorize | undefined;
  /** Told how much of a slow download has arrived. */
  progress?: Progress;
}

export interface HttpResponse {
  /** After redirects, and without credentials. */
  url: string;
  status: number;
  statusText: string;
  headers: IncomingHttpHeaders;
  /** Decompressed. */
  body: AsyncIterableIterator<Buffer>;
}

/** Sends a request and hands the reply, whatever its status, to `read`. The connection closes when `read` ends. */
export async function httpRequest<Result>(
  request: HttpRequest,
  read: (response: HttpResponse) => Promise<Result>,
): Promise<Result> {
  const given = Object.entries(request.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  let hop: Hop = {
    url: parseHttpUrl(request.url),
    method: request.method.toUpperCase(),
    headers: { ...DEFAULT_HEADERS, ...Object.fromEntries(given) },
    body: request.body,
  };
  let proxy: URL | undefined;
  let from: NetworkEffect["from"];
  const timedOut = (): Error => {
    const seconds = request.timeoutMs / 1000;
    return new HttpFailure("timeout", `${shownUrl(hop.url)} timed out after ${seconds} s. Try a longer timeout.`);
  };
  const deadline = new Deadline(request.timeoutMs, timedOut, request.signal);
  const explain = (error: unknown): unknown =>
    deadline.signal.aborted ? deadline.signal.reason : networkFailure(error, hop.url, proxy);

  async function authorize(address?: string): Promise<void> {
    deadline.signal.throwIfAborted();
    const effect: NetworkEffect = { kind: "network", url: hop.url.href, method: hop.method, address, from };
    const verdict = await deadline.paused(async () => request.authorize?.(effect));
    if (verdict?.allowed === false) throw new HttpFailure("refused", verdict.reason);
  }

  async function connect(): Promise<{ message: IncomingMessage; address?: string }> {
    proxy = proxyFor(hop.url);
    if (proxy) {
      await authorize();
      return { message: await deadline.race(sendThroughProxy(hop, proxy, deadline.signal)) };
    }
    const targets = await deadline.race(addressesOf(hop.url));
    for (const target of targets) {
      await authorize(target.address);
      try {
        const message = await sendTo(hop, target, target === targets.at(-1), deadline.signal);
        return { message, address: target.address };
      } catch (error) {
        if (!(error instanceof NotConnected)) throw error;
      }
    }
    throw new Error("DNS gave no address");
  }

  async function* bodyOf(message: IncomingMessage): AsyncGenerator<Buffer> {
    try {
      yield* decompressed(withProgress(message, request.progress), message.headers["content-encoding"]);
      // A body with no stated length ends without an error when the socket is closed under it.
      deadline.signal.throwIfAborted();
    } catch (error) {
      throw explain(error);
    }
  }

  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const { message, address } = await connect().catch((error: unknown) => Promise.reject(explain(error)));
      try {
        const { statusCode: status = 0, statusMessage: statusText = "", headers } = message;
        const next = request.followRedirects === false ? undefined : nextHop(hop, status, headers.location);
        if (!next) return await read({ url: shownUrl(hop.url), status, statusText, headers, body: bodyOf(message) });
        from = { url: hop.url.href, address };
        hop = next;
      } finally {
        message.destroy();
      }
    }
    throw new HttpFailure(
      "redirect",
      `Gave up after ${MAX_REDIRECTS} redirects, at ${shownUrl(hop.url)}. The site loops, or needs cookies.`,
    );
  } finally {
    deadline.stop();
  }
}
