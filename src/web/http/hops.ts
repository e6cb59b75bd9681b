import { HttpFailure, shownUrl } from "./failures.ts";

/** One request of a redirect chain. Header names are in lower case. */
export interface Hop {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

// Any other header may be a credential, whatever its name.
const SAFE_ACROSS_ORIGINS = /^(accept(-.+)?|user-agent|content-type|range|cache-control)$/;

export function parseHttpUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  const advice = url?.protocol === "file:" ? "Use read for a local file." : "Start it with https:// or http://.";
  throw new HttpFailure("invalid", `"${url ? shownUrl(url) : text}" is not an HTTP URL. ${advice}`);
}

/** Where a reply sends the request next, by the rules that browsers follow. */
export function nextHop(hop: Hop, status: number, location: string | undefined): Hop | undefined {
  if (![301, 302, 303, 307, 308].includes(status) || !location) return undefined;
  // Node reads header bytes as Latin-1; servers send UTF-8.
  const url = URL.parse(Buffer.from(location, "latin1").toString(), hop.url.href);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new HttpFailure("redirect", `${shownUrl(hop.url)} redirects to something that is not an HTTP URL.`);
  }
  const becomesGet = status === 303 ? hop.method !== "HEAD" : status < 303 && hop.method === "POST";
  const headers = Object.entries(hop.headers)
    .filter(([name]) => url.origin === hop.url.origin || SAFE_ACROSS_ORIGINS.test(name))
    .filter(([name]) => !(becomesGet && name.startsWith("content-")));
  return { ...(becomesGet ? { method: "GET" } : hop), url, headers: Object.fromEntries(headers) };
}
