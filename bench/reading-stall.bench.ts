// The longest pause of real Pi's event loop while `fetch` reads something large.
import { samplePdf } from "../src/documents/reading/sample-pdf.ts";
import { Home } from "../test/harness/home.ts";
import { RpcPi } from "../test/harness/rpc.ts";
import { listen } from "../test/harness/server.ts";
import type { Benchmark, Figure } from "./measure.ts";
import { generatedPage } from "./reading-pages.ts";
import { STALL_PROBE } from "./stall-probe.ts";

const benchmark: Benchmark = async () => {
  const lines = (page: number): { text: string }[] =>
    Array.from({ length: 40 }, (_, line) => ({
      text: `Reading ${page * 40 + line} was taken at slack water, by the north gauge.`,
    }));
  const replies = Object.entries({
    "9 MB of HTML": ["text/html", Buffer.from(generatedPage("manual", 9000).html)],
    "9 MB of JSON": ["application/json", Buffer.from(JSON.stringify(Array(330_000).fill({ id: 1, place: "Tromsø" })))],
    "a 300-page PDF": ["application/pdf", samplePdf(Array.from({ length: 300 }, (_, page) => lines(page)))],
    "a 49 MB binary": ["application/octet-stream", Buffer.alloc(49 * 2 ** 20)],
  } satisfies Record<string, [string, Buffer]>);
  const site = await listen(({ url = "" }, response) => {
    const [type, body] = replies[Number(url.slice(1))]?.[1] ?? ["text/plain", ""];
    response.writeHead(200, { "content-type": type }).end(body);
  });
  const home = await Home.create({ files: { "probe.ts": STALL_PROBE } });
  try {
    const pi = await RpcPi.start(home, "-e", home.path("probe.ts"));
    pi.onDialog = ({ options }) => options?.[0];
    // Pi's own first request loads its provider, which is not our stall.
    await pi.prompt("Hello");
    await pi.command("/stall");
    const figures: Figure[] = [];
    for (const [index, [name]] of replies.entries()) {
      const started = performance.now();
      const { text, isError } = await pi.tool("fetch", { url: `${site.url}/${index}` });
      if (isError || !text.includes("Saved-To:")) throw new Error(`Fetching ${name} failed: ${text}`);
      const detail = `the call took ${((performance.now() - started) / 1000).toFixed(1)} s`;
      figures.push({
        name: `Longest stall, ${name}`,
        value: Number(await pi.command("/stall")),
        unit: "ms",
        atMost: 100,
        detail,
      });
    }
    return figures;
  } finally {
    site.close();
    await home.dispose();
  }
};

export default benchmark;
