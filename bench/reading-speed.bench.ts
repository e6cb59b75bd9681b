// HTML conversion against jsdom + Readability + Turndown, and its growth with the size of the page.
import { createRequire } from "node:module";
import { Readability } from "@mozilla/readability";
import TurndownService from "turndown";
import { htmlToMarkdown } from "../src/web/html/convert.ts";
import { type Benchmark, type Figure, median } from "./measure.ts";
import { corpusPages, generatedPage, type SamplePage } from "./reading-pages.ts";

const USUAL_KB = 150;
// The plugin has no types, and jsdom's would declare a browser's globals for the whole project.
const require = createRequire(import.meta.url);
const { JSDOM, VirtualConsole } = require("jsdom");
const { gfm }: { gfm: TurndownService.Plugin } = require("turndown-plugin-gfm");
const turndown = new TurndownService({ headingStyle: "atx", codeBlockStyle: "fenced" }).use(gfm);

function baseline({ html, url }: SamplePage): string {
  const { window } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() });
  const markdown = turndown.turndown(new Readability(window.document).parse()?.content ?? "");
  window.close();
  return markdown;
}

function ours({ html, url }: SamplePage): string {
  return htmlToMarkdown(html, { url }).markdown;
}

function cpuMs(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function scaling(kind: "article" | "manual"): Figure {
  const [usual, large] = [generatedPage(kind, USUAL_KB), generatedPage(kind, USUAL_KB * 10)];
  // Ten usual pages against one large one, so that both sides collect as much garbage.
  const rounds = Array.from({ length: 5 }, () => ({
    usual: cpuMs(() => Array.from({ length: 10 }, () => ours(usual))) / 10,
    large: cpuMs(() => ours(large)),
  }));
  const [usualMs, largeMs] = [median(rounds.map((round) => round.usual)), median(rounds.map((round) => round.large))];
  const detail = `${largeMs.toFixed(0)} ms against ${usualMs.toFixed(0)} ms for ${USUAL_KB} KB`;
  return { name: `Cost of a ten times larger ${kind}`, value: largeMs / usualMs, unit: "x", atMost: 15, detail };
}

const benchmark: Benchmark = async ({ corpus }) => {
  const generated = [generatedPage("article", USUAL_KB), generatedPage("manual", USUAL_KB)];
  const growth = [scaling("article"), scaling("manual")];
  for (const page of [...generated, ...generated]) baseline(page);
  const pages = corpus ? corpusPages(corpus) : [...generated, ...generated, ...generated];
  const total = (convert: typeof ours): number => cpuMs(() => pages.map(convert));
  const [oursMs, baselineMs] = [total(ours), total(baseline)];
  const source = `${pages.length} ${corpus ? "corpus" : "generated"} pages`;
  const detail = `${oursMs.toFixed(0)} ms against ${baselineMs.toFixed(0)} ms of CPU for ${source}, both warm`;
  return [
    { name: "Faster than jsdom + Readability + Turndown", value: baselineMs / oursMs, unit: "x", atLeast: 4, detail },
    ...growth,
  ];
};

export default benchmark;
