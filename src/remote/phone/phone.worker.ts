import { codeToHtml, markdownToHtml } from "../../kit/output/markdown-html.ts";
import { serveJobs } from "../../kit/process/serve-jobs.ts";
import type { Block } from "./transcript.ts";

function render({ text, language }: Block): string {
  try {
    return language === undefined ? markdownToHtml(text) : codeToHtml(text, language);
  } catch {
    // Markdown that nests too deeply must not spoil the rest of its page.
    return codeToHtml(text);
  }
}

serveJobs(async ({ blocks }: { blocks: Block[] }) => blocks.map(render));
