import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import type { Authorize } from "./client.ts";
import { HttpFailure, networkFailure } from "./failures.ts";
import { proxyFor } from "./transport.ts";

export function addressesOf(url: URL): Promise<LookupAddress[]> {
  return lookup(url.hostname.replace(/^\[|\]$/g, ""), { all: true, order: "ipv4first" });
}

/** For a program that connects by itself, to any of the host's addresses: puts each to the policy first. */
export async function authorizeRead(url: URL, authorize: Authorize | undefined): Promise<void> {
  if (!authorize) return;
  const targets = proxyFor(url)
    ? [undefined]
    : await addressesOf(url).catch((error: unknown) => Promise.reject(networkFailure(error, url)));
  for (const target of targets) {
    const verdict = await authorize({ kind: "network", url: url.href, method: "GET", address: target?.address });
    if (!verdict.allowed) throw new HttpFailure("refused", verdict.reason);
  }
}
