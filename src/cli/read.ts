import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { convertDocument, type PdfEngine } from "../documents/reading/convert.ts";
import { isDocumentExtension, textFormatOf } from "../documents/reading/formats.ts";
import { features } from "../index.ts";
import { type LargeOutput, takeFromWorker } from "../kit/output/large-output.ts";
import { oneLine, plainText } from "../kit/output/text.ts";
import type { DocumentsPort } from "../kit/ports/documents.ts";
import { Settings } from "../kit/settings/settings.ts";
import { resolvePath } from "../kit/storage/resolve-path.ts";
import { convertText, MAX_TEXT_MB } from "../web/content/convert.ts";
import { classify } from "../web/content/kind.ts";
import { readRemote } from "../web/fetch/remote.ts";
import { remoteRouteOf } from "../web/fetch/route.ts";
import type { FetchSettings } from "../web/fetch/settings.ts";
import { withScheme } from "../web/url.ts";

const OPTIONS = {
  raw: { type: "boolean" },
  full: { type: "boolean" },
  pages: { type: "string" },
  password: { type: "string" },
} as const;
const TYPES: Record<string, string> = { html: "text/html", htm: "text/html", json: "application/json" };
const WORTH_TELLING = ["Note", "Truncated", "Fallback-Reason", "Saved-To"];

interface Choices {
  raw?: boolean;
  full?: boolean;
  pages?: string;
  password?: string;
}

/** Prints the Markdown whole on stdout, and notes on stderr. The user asked for it, so no guard applies. */
export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [target] = positionals.map((given) => (given.startsWith("file://") ? fileURLToPath(given) : given));
  if (!target || positionals.length > 1) {
    console.error("pi-rig read: give one URL or file.");
    return 2;
  }
  const settings = new Settings(features, process.cwd());
  for (const problem of settings.problemsOf("documents")) console.error(problem);
  const documents: DocumentsPort = {
    reads: isDocumentExtension,
    convert: (request) => convertDocument(request, settings.of("documents").pdfEngine as PdfEngine),
  };
  const path = resolvePath(target, process.cwd());
  // `report.pdf` could be a host name, so without a scheme only a host with a path counts as a URL.
  const isUrl =
    target.includes("://") || (!existsSync(path) && /[/:]|^www\./.test(target) && withScheme(target) !== target);
  const request = { ...values, url: target };
  const fetching = settings.of("fetch") as FetchSettings;
  const { headers, body } = isUrl
    ? await readRemote(remoteRouteOf(request, fetching), request, fetching, { authorize: undefined, documents })
    : await readLocal(path, values, documents);

  for (const name of WORTH_TELLING) {
    for (const value of [headers[name] ?? []].flat()) console.error(`${name}: ${oneLine(String(value))}`);
  }
  if (body) console.log(plainText(await takeFromWorker(body)).trimEnd());
  return 0;
}

async function readLocal(
  path: string,
  choices: Choices,
  documents: DocumentsPort,
): Promise<Pick<LargeOutput, "headers" | "body">> {
  const file = await stat(path).catch(() => undefined);
  if (file?.isDirectory()) throw new Error(`${path} is a folder. Name a file in it.`);
  if (!file?.isFile()) throw new Error(`There is no file at ${path}. For a web page, start with https://.`);
  if (file.size === 0) throw new Error(`${path} is empty.`);
  const extension = extname(path).slice(1).toLowerCase();
  const isConvertedText = textFormatOf(extension) && !choices.raw;
  if (!documents.reads(extension) && !isConvertedText) {
    if (file.size > MAX_TEXT_MB * 2 ** 20)
      throw new Error(`${path} is larger than the ${MAX_TEXT_MB} MB limit for text.`);
    const bytes = await readFile(path);
    const content = classify(bytes.subarray(0, 65_536), TYPES[extension], path);
    if (content.kind !== "binary") {
      const { body, notes } = await convertText({
        bytes,
        content,
        url: pathToFileURL(path).href,
        raw: choices.raw,
        full: choices.full,
      });
      return { body, headers: { Note: notes } };
    }
  }
  const { markdown, headers } = await documents.convert({ path, pages: choices.pages, password: choices.password });
  return { body: markdown, headers };
}
