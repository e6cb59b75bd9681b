import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { getCACertificates, setDefaultCACertificates } from "node:tls";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { lacks, serve, until } from "../../../test/harness/index.ts";
import { serveTls } from "../fixtures/tls.ts";
import { httpRequest } from "./client.ts";

const usualAuthorities = getCACertificates();
const get = (url: string) =>
  httpRequest({ url, method: "GET", timeoutMs: 30_000, authorize: undefined }, ({ body }) => text(body));

async function site(options: { name?: string; days?: number } = {}, isTrusted = true) {
  const { url, certificate } = await serveTls((_request, response) => response.end("tide"), options);
  const expiry = new X509Certificate(readFileSync(certificate)).validToDate.getTime();
  if (options.days === 0) await until(() => Date.now() > expiry + 1000);
  if (isTrusted) setDefaultCACertificates([readFileSync(certificate)]);
  return url;
}

beforeEach(() => void vi.stubEnv("no_proxy", "*"));
afterEach(() => {
  setDefaultCACertificates(usualAuthorities);
  vi.unstubAllEnvs();
});

describe.skipIf(lacks("openssl"))("TLS, with openssl", () => {
  test("a trusted certificate passes", async () => {
    expect(await get(await site())).toBe("tide");
  });

  test.each([
    ["is not trusted. For a private authority, set NODE_EXTRA_CA_CERTS", {}, false],
    ["has expired", { days: 0 }, true],
    ["is for another host name", { name: "DNS:other.test" }, true],
  ])("says that the certificate %s", async (cause, options, isTrusted) => {
    await expect(get(await site(options, isTrusted))).rejects.toThrow(cause);
  });

  test("names a server that speaks plain HTTP", async () => {
    const plain = await serve((_request, response) => response.end());
    await expect(get(plain.replace("http:", "https:"))).rejects.toThrow("If the server speaks plain HTTP, use http://");
  });
});
