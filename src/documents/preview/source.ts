import { readFile, stat } from "node:fs/promises";
import { basename, dirname, extname } from "node:path";
import { type ExtensionContext, getLanguageFromPath } from "@earendil-works/pi-coding-agent";
import { codeBlock } from "../../kit/output/markdown.ts";
import { plainText, textOf } from "../../kit/output/text.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";

const MAX_MB = 2;
const MARKDOWN_FILE = /\.(md|markdown|mdown|mkd|mdx|qmd|rmd)$/i;
const DIAGRAM_FILE = /\.(mmd|mermaid)$/i;
const FRONT_MATTER = /^---[ \t]*\n([\w-]+:[\s\S]*?)\n---[ \t]*(?=\n|$)/;

export interface Source {
  title: string;
  markdown: string;
  /** What the paths of its images are relative to. */
  folder: string;
}

export function textSource(title: string, text: string, folder: string): Source {
  if (text.length > MAX_MB * 2 ** 20) throw new Error(`${title} is larger than the ${MAX_MB} MB limit for a preview.`);
  const markdown = plainText(text).replace(FRONT_MATTER, (_all, yaml: string) => codeBlock(yaml, "yaml"));
  return { title, markdown, folder };
}

/** A file that is not Markdown becomes one block of code, or one diagram. */
export async function fileSource(typed: string, cwd: string): Promise<Source> {
  const path = resolvePath(typed, cwd);
  const file = await stat(path).catch(() => undefined);
  if (file?.isDirectory()) throw new Error(`${path} is a folder. Name a file in it.`);
  if (!file?.isFile()) throw new Error(`There is no file at ${path}.`);
  if (file.size > MAX_MB * 2 ** 20) throw new Error(`${path} is larger than the ${MAX_MB} MB limit for a preview.`);
  const { decodeBuffer } = await import("encoding-sniffer");
  const text = decodeBuffer(await readFile(path), { defaultEncoding: "utf-8", maxBytes: 4 });
  if (text.includes("\0")) throw new Error(`${path} is not text. Preview Markdown or source code.`);
  if (!text.trim()) throw new Error(`${path} is empty.`);
  const language = DIAGRAM_FILE.test(path) ? "mermaid" : (getLanguageFromPath(path) ?? extname(path).slice(1));
  const markdown = MARKDOWN_FILE.test(path) ? text : codeBlock(text.trimEnd(), language);
  return textSource(basename(path), markdown, dirname(path));
}

/** The model's finished replies on this branch, newest first. What it says beside a tool call is not one. */
export function repliesOf(ctx: ExtensionContext): [string, ...string[]] {
  const [last, ...earlier] = ctx.sessionManager
    .getBranch()
    .flatMap((entry) => (entry.type === "message" && entry.message.role === "assistant" ? [entry.message] : []))
    .filter(({ content }) => !content.some(({ type }) => type === "toolCall"))
    .map(({ content }) => textOf(content).trim())
    .filter(Boolean)
    .reverse();
  if (!last) throw new Error("There is no reply to preview yet. Name a file.");
  return [last, ...earlier];
}
