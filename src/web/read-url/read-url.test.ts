import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { lacks, serve, startPi } from "../../../test/harness/index.ts";
import { serveTls } from "../fixtures/tls.ts";
import { readWithJina } from "./jina.ts";
import { isPublic } from "./privacy.ts";

afterEach(() => void vi.unstubAllEnvs());

test.skipIf(lacks("openssl"))("read_url pages, caches and marks a stale copy, with openssl", async () => {
  const asked: (string | undefined)[] = [];
  const jina = await serve((_request, response) => response.end(`${asked.push("jina")}`));
  const site = await serveTls(({ url }, response) => {
    asked.push(url);
    if (url === "/plain") response.writeHead(302, { location: jina }).end();
    else if (url === "/app")
      response.end('<html><body><div id="root"></div><script src="app.js"></script></body></html>');
    else response.end(Array.from({ length: 400 }, (_, line) => `line ${line + 1}`).join("\n"));
  });
  const { pi, home } = await startPi({
    env: { NODE_EXTRA_CA_CERTS: site.certificate },
    settings: { readUrl: { jina: "fallback", jinaUrl: jina } },
  });
  const read = async (path: string, args = {}) =>
    (await pi.useTool("read_url", { url: site.url + path, ...args })).text;

  expect(await read("/docs/Tides?page=2#top")).toMatch(
    /Lines: 1-300 of 400; continue with offset 301\nNote: The query \?page=2 was stripped/,
  );
  expect(await read("/docs/Tides/", { offset: 399, limit: 1 })).toMatch(/Cache: copy of.*>\nline 399\n</s);
  expect(await read("/docs/Tides", { offset: 401 })).toContain("the page has 400 lines");
  const cache = join(home.agentDir, "caches", "read-url");
  const [folder = ""] = readdirSync(cache);
  expect(folder).toMatch(/^127\.0\.0\.1--docs-tides--[\da-f]{12}$/);
  expect(readdirSync(join(cache, folder))).toEqual(["content.md", "meta.json"]);

  const meta = join(cache, folder, "meta.json");
  home.write(meta, { ...JSON.parse(home.read(meta)), fetchedAt: new Date(Date.now() - 31 * 86_400_000) });
  expect(await read("/docs/Tides")).not.toContain("Cache:");
  await read("/docs/Tides?page=2", { preserveQuery: true });
  expect(await read("/app")).toContain("Not sent to Jina Reader");
  expect(await read("/plain")).toContain("redirects to plain HTTP");
  expect((await pi.useTool("read_url", { url: jina })).text).toContain("only https://");
  expect(asked).toEqual(["/docs/Tides", "/docs/Tides", "/docs/Tides?page=2", "/app", "/plain"]);

  site.close();
  expect(await read("/docs/Tides", { refresh: true })).toMatch(/STALE copy of .*connection was refused.*line 1\n/s);
});

// Decisions only: an address is not looked up, and these names are judged before a lookup.
test.each([
  ["10.0.0.1", false],
  ["[::ffff:192.168.0.1]", false],
  ["[fd00::1]", false],
  ["100.64.0.1", false],
  ["wiki", false],
  ["wiki.corp", false],
  ["8.8.8.8", true],
])("%s may be sent to Jina: %s", async (host, allowed) => {
  expect(await isPublic(new URL(`https://${host}/`))).toBe(allowed);
});

test.each([
  [[200], "key", "# Tides\n\nHigh water"],
  [[429, 200], "key", "# Tides\n\nHigh water"],
  [[429], "", "anonymous quota is used up (HTTP 429: No). Wait 7 s, or set JINA_API_KEY"],
  [[451], "", "refuses this without a key"],
  [[429, 401], "key", "rejected JINA_API_KEY as invalid"],
  [[429, 402], "key", "has no balance left"],
  [[429, 429], "key", "has reached its rate limit"],
  [[422], "key", "could not read the page"],
])("Jina answering %j, with the key %j", async (statuses, key, expected) => {
  vi.stubEnv("JINA_API_KEY", key);
  vi.stubEnv("no_proxy", "*");
  const asked: string[] = [];
  const baseUrl = await serve(({ url, headers }, response) => {
    const code = statuses[asked.push(`${url} ${headers.authorization}`) - 1] ?? 500;
    const reply = code === 200 ? { data: { title: "Tides", content: "High water" } } : { data: null, message: "No" };
    response.writeHead(code, { "retry-after": "7" }).end(JSON.stringify({ code, ...reply }));
  });
  const reading = readWithJina(
    { url: new URL("https://a.test/app"), baseUrl },
    { authorize: undefined, documents: undefined },
  );
  expect(await reading.then(({ content }) => content, String)).toContain(expected);
  expect(asked).toEqual(["/https://a.test/app undefined", "/https://a.test/app Bearer key"].slice(0, statuses.length));
});
