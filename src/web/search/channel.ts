// How a provider reaches its service. Every connection is put to the network policy.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { clip, isRecord, oneLine } from "../../kit/output/text.ts";
import { authorizeRead } from "../http/addresses.ts";
import type { Authorize } from "../http/client.ts";
import { askService } from "../http/service.ts";
import type { Services } from "../services.ts";
import { below } from "../url.ts";
import type { Account } from "./accounts.ts";
import type { Channel } from "./provider.ts";

const TIMEOUT_MS = 20_000;
const MODEL_TIMEOUT_MS = 90_000;
const LONGEST_WAIT_SECONDS = 2;

export interface SearchServices extends Services {
  pi: ExtensionAPI;
  models: ExtensionContext["modelRegistry"];
}

export function channelFor(account: Account, services: SearchServices): Channel {
  const { authorize, signal } = services;
  // A search only reads, even where its API takes a POST. No redirect is followed, so this covers no other URL.
  const asRead: Authorize | undefined = authorize && ((effect) => authorize({ ...effect, method: "GET" }));
  const usual = { followRedirects: false, timeoutMs: TIMEOUT_MS, signal, authorize: asRead };
  return {
    async ask(path, request) {
      const target = { url: below(account.url, path), method: request?.body ? "POST" : "GET" };
      const reply = await askService({ ...request, ...target, ...usual });
      // Brave's smallest plan allows one request a second.
      const wait = Number.parseInt(String(reply.headers["retry-after"] ?? reply.headers["x-ratelimit-reset"]), 10);
      if (reply.status !== 429 || !(wait <= LONGEST_WAIT_SECONDS)) return reply;
      await sleep(wait * 1000, undefined, { signal });
      return askService({ ...request, ...target, ...usual });
    },
    async targetOf(url) {
      const { status, headers } = await askService({ url, method: "HEAD", ...usual });
      if (!headers.location) throw new Error(`sent a link that leads nowhere (HTTP ${status}).`);
      return headers.location;
    },
    askModel: (prompt, amend) => askModel(account, prompt, amend, services),
  };
}

async function askModel(
  { model, url }: Account,
  prompt: string,
  amend: Parameters<Channel["askModel"]>[1],
  { pi, models, authorize, signal }: SearchServices,
): Promise<Record<string, unknown>[]> {
  if (!model) throw new Error("has no login.");
  await authorizeRead(new URL(url), authorize);
  const events: Record<string, unknown>[] = [];
  const limit = AbortSignal.timeout(MODEL_TIMEOUT_MS);
  const messages = [{ role: "user" as const, content: prompt, timestamp: Date.now() }];
  const reply = await models.complete(
    model,
    { messages },
    {
      signal: AbortSignal.any([limit, signal ?? limit]),
      transport: "sse",
      maxRetries: 0,
      onPayload: (payload) => (isRecord(payload) ? amend(payload) : undefined),
      onProviderStreamEvent: (event) => void (isRecord(event) && events.push(event)),
    },
  );
  if (reply.usage.totalTokens > 0) {
    pi.appendUsage({ kind: "rig:search", provider: reply.provider, model: reply.model, usage: reply.usage });
  }
  if (limit.aborted) throw new Error(`timed out after ${MODEL_TIMEOUT_MS / 1000} s.`);
  if (reply.errorMessage) throw new Error(`failed (${clip(oneLine(reply.errorMessage), 200)}).`);
  return events;
}
