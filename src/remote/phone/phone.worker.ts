import { codeToHtml, markdownToHtml } from "../../kit/markdown-html.ts";
import { serveJobs } from "../../kit/serve-jobs.ts";
import type { Block } from "./transcript.ts";

serveJobs(async ({ blocks }: { blocks: Block[] }) =>
  blocks.map(({ text, language }) => (language === undefined ? markdownToHtml(text) : codeToHtml(text, language))),
);
