import { expect, test } from "vitest";
import { call, lacks, makeHome, startPi, Terminal } from "../../../test/harness/index.ts";
import { duckduckgoPage, KEYS, serveSearch } from "../fixtures/search-services.ts";

test("with no key and no display, a search pages through DuckDuckGo and tells blocked from no matches", async () => {
  const { asked, replies, urls } = await serveSearch();
  const { pi } = await startPi({ settings: { webSearch: urls("duckduckgo", "tavily", "exaMcp") } });
  replies.duckduckgo = ({ fields }) => [
    200,
    fields.vqd
      ? duckduckgoPage(["https://b.test/", "https://c.test/"])
      : duckduckgoPage(["https://a.test/x", "https://www.a.test/x/?utm_source=feed"], 10),
  ];
  const { text } = await pi.tool("web_search", { query: "tides", count: 2, recency: "week" });
  expect(text).toMatch(/^Provider: DuckDuckGo\nResults: 2\n/);
  expect(text).toContain(
    "1. Tides & times\n   https://a.test/x\n   High water at noon.\n2. Tides & times\n   https://b.test/",
  );
  expect(asked.map(({ fields }) => fields)).toEqual([
    { q: "tides", df: "w" },
    { s: "10", vqd: "4-token" },
  ]);
  expect(pi.dialogs).toEqual([]);

  const both = await pi.tool("web_search", { queries: ["tides", "floods"], domains: ["-b.test"] });
  expect(both.text).toMatch(/## tides.*a\.test.*c\.test.*## floods\nAlso 2 results of an earlier query/s);
  expect(both.text).not.toContain("b.test");

  replies.duckduckgo = () => [200, duckduckgoPage([])];
  expect(await pi.tool("web_search", { query: "x" })).toMatchObject({
    isError: false,
    text: expect.stringContaining("No matches on DuckDuckGo."),
  });
  for (const [status, page] of [
    [202, '<form id="challenge-form"></form>'],
    [200, "<html></html>"],
    [403, ""],
  ] as const) {
    replies.duckduckgo = () => [status, page];
    expect(await pi.tool("web_search", { query: "x" })).toMatchObject({
      isError: true,
      text: expect.stringMatching(/DuckDuckGo .*blocked the search/),
    });
  }
  expect((await pi.tool("web_search", {})).text).toContain("Give query or queries");

  await pi.command("/net deny-all");
  asked.length = 0;
  expect((await pi.tool("web_search", { query: "x" })).isError).toBe(true);
  expect(asked).toEqual([]);
});

test("each provider gets its own request, and an empty success or an error moves on to the next", async () => {
  const { asked, replies, urls } = await serveSearch();
  const { pi } = await startPi({
    env: KEYS,
    settings: { webSearch: urls("searxng", "brave", "exa", "tavily", "duckduckgo") },
  });
  const search = async () =>
    (await pi.tool("web_search", { query: "tides", count: 1, recency: "month", domains: ["https://a.test/"] })).text;
  const last = (id: string) => asked.findLast(({ service }) => service === id);
  const hit = { title: "Tides", url: "https://docs.a.test/" };

  replies.searxng = () => [200, { results: [{ ...hit, content: "From SearXNG" }] }];
  expect(await search()).toMatch(/Provider: SearXNG.*From SearXNG/s);
  expect(last("searxng")?.fields).toEqual({ q: "tides site:a.test", format: "json", pageno: "1", time_range: "month" });

  replies.searxng = () => [200, { results: [], unresponsive_engines: [] }];
  const brave = {
    type: "search",
    web: { results: [{ ...hit, description: "It&#x27;s <strong>Brave</strong>", page_age: "2024-05-01T00:00:00" }] },
  };
  let braveCalls = 0;
  replies.brave = () => (braveCalls++ === 0 ? [429, {}, { "x-ratelimit-reset": "0, 1419704" }] : [200, brave]);
  expect(await search()).toMatch(/Provider: Brave.*Tides \(2024-05-01\).*It's Brave/s);
  expect(last("brave")).toMatchObject({
    path: "res/v1/web/search",
    headers: { "x-subscription-token": KEYS.BRAVE_API_KEY },
    fields: { freshness: "pm", count: "1" },
  });

  replies.brave = () => [200, { type: "search" }];
  replies.exa = () => [200, { results: [{ ...hit, highlights: ["From Exa"] }] }];
  expect(await search()).toMatch(/Provider: Exa.*From Exa/s);
  expect(last("exa")).toMatchObject({
    headers: { "x-api-key": KEYS.EXA_API_KEY },
    fields: {
      query: "tides",
      numResults: 1,
      includeDomains: ["a.test"],
      startPublishedDate: expect.stringMatching(/Z$/),
    },
  });

  replies.exa = () => [401, { error: `Invalid API key ${KEYS.EXA_API_KEY}` }];
  replies.tavily = () => [200, { results: [{ ...hit, content: "From Tavily" }] }];
  expect(await search()).toMatch(/Provider: Tavily.*Failed: Exa rejected the key.*Check EXA_API_KEY.*From Tavily/s);
  expect(last("tavily")).toMatchObject({
    headers: { authorization: `Bearer ${KEYS.TAVILY_API_KEY}` },
    fields: { max_results: 1, time_range: "month", include_domains: ["a.test"] },
  });

  replies.searxng = () => [200, { results: [], unresponsive_engines: [["google", "CAPTCHA"]] }];
  replies.brave = () => [
    422,
    { type: "ErrorResponse", error: { code: "SUBSCRIPTION_TOKEN_INVALID", detail: "Bad token." } },
  ];
  replies.tavily = () => [432, { detail: { error: "Over the plan's limit." } }];
  const failed = await search();
  expect(failed).toMatch(
    /google: CAPTCHA.*Check BRAVE_API_KEY.*Tavily is out of credit.*DuckDuckGo failed \(HTTP 503\)/s,
  );
  expect(failed).not.toContain("secret");
});

test.skipIf(lacks("tmux"))("the curator keeps unticked results from the model, under tmux", async () => {
  const { replies, urls } = await serveSearch();
  replies.duckduckgo = () => [200, duckduckgoPage(["https://unwanted.test/", "https://wanted.test/"])];
  const home = await makeHome({ settings: { webSearch: { ...urls("duckduckgo"), curator: true } } });
  home.model.script(call("web_search", { query: "tides" }), "Finished.");
  const terminal = await Terminal.start(home);
  await terminal.submit("Search.");
  await terminal.waitFor("2 of 2 ticked");
  terminal.press("Space");
  await terminal.waitFor("1 of 2 ticked");
  terminal.press("Enter");
  await terminal.waitFor("Finished.");
  expect(home.model.requests[1]?.last).toMatch(/1 of 2, chosen by the user.*\/wanted\.test/s);
  expect(home.model.requests[1]?.text).not.toContain("unwanted");
});
