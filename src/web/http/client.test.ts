import { lookup } from "node:dns/promises";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync, zstdCompressSync } from "node:zlib";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { serve } from "../../../test/harness/index.ts";
import { type HttpRequest, httpRequest } from "./client.ts";
import { networkFailure } from "./failures.ts";
import { proxyFor } from "./transport.ts";

// No test asks a real name server.
vi.mock("node:dns/promises", () => ({ lookup: vi.fn(async () => [{ address: "127.0.0.1", family: 4 }]) }));

const get = (url: string, options: Partial<HttpRequest> = {}) =>
  httpRequest({ url, method: "GET", timeoutMs: 30_000, authorize: undefined, ...options }, ({ body }) => text(body));
const echo = () =>
  serve(async (request, response) => {
    const { method, url, headers } = request;
    response.end(JSON.stringify({ method, url, headers, body: await text(request) }));
  });
const redirect = (status: number, location: string) =>
  serve((_request, response) => response.writeHead(status, { location }).end());

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
});
afterEach(() => void vi.unstubAllEnvs());

test.each([
  ["gzip", gzipSync("tide")],
  ["deflate", deflateSync("tide")],
  ["deflate", deflateRawSync("tide")],
  ["zstd", zstdCompressSync("tide")],
  ["GZIP, br", brotliCompressSync(gzipSync("tide"))],
])("decompresses %s", async (encoding, bytes) => {
  expect(
    await get(await serve((_request, response) => response.setHeader("content-encoding", encoding).end(bytes))),
  ).toBe("tide");
});

test("a redirect to another origin drops credentials, and only 307 and 308 keep a POST", async () => {
  const request = { method: "POST", body: "é", headers: { Authorization: "a", Cookie: "b", "X-Api-Key": "c" } };
  const target = await echo();
  const kept = JSON.parse(await get(await redirect(307, target), request));
  expect(kept).toMatchObject({ method: "POST", body: "é" });
  expect(Object.keys(kept.headers).join()).not.toMatch(/authorization|cookie|key/);
  expect(JSON.parse(await get(await redirect(302, target), request))).toMatchObject({ method: "GET", body: "" });
});

test("a redirect within an origin keeps credentials", async () => {
  const site = await serve(({ url, headers }, response) =>
    url === "/" ? response.writeHead(301, { location: "/b" }).end() : response.end(headers.authorization),
  );
  expect(await get(site, { headers: { Authorization: "token" } })).toBe("token");
});

test("every hop is judged with its address before it is contacted", async () => {
  const contacted = vi.fn();
  const target = (await serve(contacted)).replace("127.0.0.1", "second.test");
  const first = (await redirect(302, target)).replace("127.0.0.1", "first.test");
  const authorize = vi
    .fn()
    .mockResolvedValueOnce({ allowed: true })
    .mockResolvedValue({ allowed: false, reason: "No." });
  await expect(get(first, { authorize })).rejects.toMatchObject({ kind: "refused", message: "No." });
  const hop = { kind: "network", method: "GET", address: "127.0.0.1" };
  expect(authorize.mock.calls.flat()).toEqual([
    { ...hop, url: `${first}/` },
    { ...hop, url: `${target}/`, from: { url: `${first}/`, address: "127.0.0.1" } },
  ]);
  expect(contacted).not.toHaveBeenCalled();
});

test("when an address refuses, the host's next one is judged and tried", async () => {
  const site = await serve((_request, response) => response.end("ok"));
  const addresses = [
    { address: "::1", family: 6 },
    { address: "127.0.0.1", family: 4 },
  ];
  vi.mocked(lookup).mockResolvedValueOnce(addresses as never);
  const authorize = vi.fn().mockResolvedValue({ allowed: true });
  expect(await get(site.replace("127.0.0.1", "both.test"), { authorize })).toBe("ok");
  expect(authorize.mock.calls.flat()).toMatchObject([{ address: "::1" }, { address: "127.0.0.1" }]);
});

test("the wait for the user's answer does not count against the timeout", async () => {
  const authorize = () => sleep(2100, { allowed: true as const });
  expect(await get(await serve((_request, response) => response.end("ok")), { authorize, timeoutMs: 2000 })).toBe("ok");
});

test("failures name their cause", async () => {
  await expect(get(await redirect(302, "/"))).rejects.toThrow("Gave up after 20 redirects");
  await expect(get(await redirect(302, "file:///notes"))).rejects.toThrow("not an HTTP URL");
  await expect(get("file:///notes")).rejects.toThrow("Use read for a local file");
  await expect(get((await echo()).replace("http:", "https:"))).rejects.toThrow("TLS handshake failed");
  const stalled = await serve((_request, response) => response.write("start"));
  await expect(get(stalled.replace("//", "//me:secret@"), { timeoutMs: 100 })).rejects.toThrow(
    `${stalled}/ timed out after 0.1 s`,
  );
  const cut = await serve((_request, response) => response.write("start", () => response.destroy()));
  await expect(get(cut)).rejects.toThrow("closed before the reply was complete");
  const garbled = await serve((_request, response) => response.setHeader("content-encoding", "gzip").end("not gzip"));
  await expect(get(garbled)).rejects.toThrow("compressed reply is damaged");
  vi.mocked(lookup).mockRejectedValueOnce(Object.assign(new Error(), { code: "ENOTFOUND" }));
  await expect(get("http://absent.test")).rejects.toThrow("DNS has no address");
  const selfSigned = Object.assign(new Error(), { code: "DEPTH_ZERO_SELF_SIGNED_CERT" });
  expect(networkFailure(selfSigned, new URL("https://a.test")).message).toContain("NODE_EXTRA_CA_CERTS");
});

test("HTTP_PROXY and NO_PROXY are honoured", async () => {
  const site = await serve((_request, response) => response.end("direct"));
  vi.stubEnv("HTTP_PROXY", await echo());
  expect(JSON.parse(await get(`${site}/a`)).url).toBe(`${site}/a`);
  vi.stubEnv("NO_PROXY", "other.test, 127.0.0.1");
  expect(await get(site)).toBe("direct");
  vi.stubEnv("https_proxy", "proxy.test:3128");
  expect(proxyFor(new URL("https://a.test"))?.href).toBe("http://proxy.test:3128/");
  expect(proxyFor(new URL("https://www.other.test"))).toBeUndefined();
});

test("a failing proxy is named, without its password", async () => {
  const proxy = await serve((request) => request.destroy());
  vi.stubEnv("HTTPS_PROXY", proxy.replace("//", "//me:secret@"));
  const error = await get("https://a.test").catch(String);
  expect(error).toContain(`through the proxy ${new URL(proxy).host}`);
  expect(error).not.toContain("secret");
});
