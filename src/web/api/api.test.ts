import { readdirSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { call, serve, startPi, until } from "../../../test/harness/index.ts";
import { effectsOf, planRequest } from "./plan.ts";

const url = "https://api.test/";

test.each([
  [["curl", "-sSL", "-XPUT", url], { method: "PUT", followRedirects: true, includeResponseHeaders: false }],
  [["-d", "a=1", "--data-urlencode", "b=x y", `--url=${url}`], { method: "POST", body: ["a=1", "b=x%20y"] }],
  [["-G", "-d", "a=1", `${url}?s=%7e`], { method: "GET", url: `${url}?s=%7e&a=1`, body: [] }],
  [
    ["--json", "{}", "-u", "a:b", url],
    { headers: { "content-type": "application/json", authorization: "Basic YTpi" } },
  ],
  [["-I", "-m", "2.5", "--fail", url], { method: "HEAD", timeoutSec: 2.5, failOnHttpError: true }],
])("curlArgs %j", (curlArgs, plan) => {
  expect(planRequest({ curlArgs })).toMatchObject(plan);
});

test.each([
  [{ curlArgs: ["-sF", "a=@b", url] }, "The curl flag -F is not supported"],
  [{ curlArgs: ["--proxy", "x", url] }, "The curl flag --proxy is not supported"],
  [{ curlArgs: [url, `${url}2`] }, "more than one URL"],
  [{ curlArgs: [url, "-H"] }, "-H needs a value"],
  [{ curlArgs: [url, "-d", "@-"] }, "stdin, which was not given"],
  [{ url, json: {}, body: "x" }, "only one body"],
  [{}, "Give url"],
])("%j is refused", (args, message) => {
  expect(() => planRequest(args)).toThrow(message);
});

test("the guard is told of the files that curlArgs reads and writes", () => {
  expect(effectsOf(planRequest({ curlArgs: ["-d", "@in.json", "-o", "out.json", url] }))).toEqual([
    { kind: "network", url, method: "POST" },
    { kind: "read", path: "in.json" },
    { kind: "write", path: "out.json" },
  ]);
});

test("http sends each kind of body, saves files whole, and reports progress", async () => {
  let slow: ServerResponse | undefined;
  const received: string[] = [];
  const site = await serve(async (request, response) => {
    received.push(`${request.method} ${request.url} ${request.headers["content-type"]} ${await text(request)}`);
    if (request.url === "/slow") slow = response.writeHead(200, { "content-length": 2 ** 20 });
    else if (request.url === "/gone") response.writeHead(404).end("No such tide");
    else if (request.url === "/moved") response.writeHead(302, { location: "/" }).end();
    else response.writeHead(200, { "content-type": "text/html", "x-tide": "high" }).end("<h1>Tides</h1>");
  });
  const { pi, home, model } = await startPi({ files: { "in.txt": "a=1\n" } });
  const http = (path: string, args = {}) => pi.useTool("http", { url: site + path, ...args });

  expect((await http("/", { json: { a: 1 } })).isError).toBe(true);
  expect(received).toEqual([]);
  pi.onDialog = ({ options }) => options?.[0];
  expect((await http("/", { json: { a: 1 }, query: { t: [1, "x y"] } })).text).toMatch(/x-tide: high.*<h1>Tides/s);
  await http("/", { method: "patch", form: { a: "é" } });
  await http("/", { curlArgs: ["-d", "@in.txt", "-d", "@-"], stdin: "b=2" });
  expect(received).toEqual([
    'POST /?t=1&t=x+y application/json {"a":1}',
    "PATCH / application/x-www-form-urlencoded a=%C3%A9",
    "POST / application/x-www-form-urlencoded a=1&b=2",
  ]);
  expect((await pi.useTool("http_md", { url: site })).text).toContain("\n# Tides\n");
  expect((await http("/moved", { curlArgs: ["-s"] })).text).toMatch(/Status: 302.*Location: \//s);
  expect(await http("/gone")).toMatchObject({ isError: false, text: expect.stringContaining("No such tide") });
  expect((await http("/gone", { failOnHttpError: true })).isError).toBe(true);

  await http("/", { outputFile: "out/page.html" });
  expect((await http("/gone", { outputFile: "out/page.html" })).text).toContain("Nothing was saved");
  model.script(call("use_tool", { tool: "http", args: { url: `${site}/slow`, outputFile: "out/page.html" } }), "Done.");
  const finished = pi.prompt("Download it.");
  await until(() => {
    slow?.write("x");
    return JSON.stringify(pi.events.slice(-3)).includes("Downloading: 0.0 MB of 1.0 MB");
  });
  slow?.destroy();
  await finished;
  expect(model.requests.at(-1)?.last).toContain("closed before the reply was complete");
  expect(home.read("out/page.html")).toBe("<h1>Tides</h1>");
  expect(readdirSync(home.path("out"))).toEqual(["page.html"]);
});
