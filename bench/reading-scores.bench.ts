// Scores the converters with the corpus's own scorer, `score.mjs`.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { convertDocument } from "../src/documents/reading/convert.ts";
import { errorMessage } from "../src/kit/output/text.ts";
import { htmlToMarkdown } from "../src/web/html/convert.ts";
import type { Benchmark, Figure } from "./measure.ts";
import { corpusPages } from "./reading-pages.ts";

interface Scorer {
  scoreArticle(markdown: string, truth: string): { f1: number };
  scoreExpect(result: string | { error: string }, expected: unknown): { score: number };
}

function figure(name: string, scores: Map<string, number>, atLeast: number): Figure {
  const [worst, lowest = Number.NaN] = [...scores].sort((a, b) => a[1] - b[1])[0] ?? [];
  const value = [...scores.values()].reduce((sum, score) => sum + score, 0) / scores.size;
  return { name, value, unit: "", atLeast, detail: `${scores.size} files; lowest ${lowest.toFixed(2)}, ${worst}` };
}

const benchmark: Benchmark = async ({ corpus }) => {
  if (!corpus) return "give --corpus a folder with html/, docs/ and score.mjs.";
  const scorer: Scorer = await import(pathToFileURL(resolve(corpus, "score.mjs")).href);
  const expected = (stem: string): unknown => JSON.parse(readFileSync(`${stem}.expect.json`, "utf8"));
  const articles = new Map<string, number>();
  const documentation = new Map<string, number>();
  const documents = new Map<string, number>();

  for (const { name, html, url } of corpusPages(corpus)) {
    const stem = join(corpus, "html", name);
    const { markdown } = htmlToMarkdown(html, { url });
    if (existsSync(`${stem}.txt`))
      articles.set(name, scorer.scoreArticle(markdown, readFileSync(`${stem}.txt`, "utf8")).f1);
    else documentation.set(name, scorer.scoreExpect(markdown, expected(stem)).score);
  }
  for (const file of readdirSync(join(corpus, "docs")).filter((name) => !name.endsWith(".json"))) {
    // The corpus expects a scan to be refused, as it is for a model that can look at it. Others get OCR.
    const result = await convertDocument({ path: resolve(corpus, "docs", file), takesImages: true }, "builtin").then(
      ({ markdown }) => markdown,
      // The file's name must not earn the mark for naming the cause.
      (error: unknown) => ({ error: errorMessage(error).replace(file, "") }),
    );
    documents.set(file, scorer.scoreExpect(result, expected(join(corpus, "docs", parse(file).name))).score);
  }
  return [
    figure("Articles, token F1", articles, 0.95),
    figure("Documentation", documentation, 0.97),
    figure("Documents", documents, 0.93),
  ];
};

export default benchmark;
