import type { OcrMode, TextItem } from "@firecrawl/pdf-inspector";
import { errorMessage } from "../../../kit/output/text.ts";
import type { DocumentJob } from "../job.ts";
import { selectPages } from "../pages.ts";
import { linesOf } from "./lines.ts";
import { mendPage, vocabularyOf } from "./mend.ts";
import { locked } from "./open.ts";

type Inspector = typeof import("@firecrawl/pdf-inspector");

/** A page as the engine reads it, before it is checked. */
export interface Draft {
  /** Empty for a page that the engine distrusts, such as a scan with a text layer or a chart with labels. */
  markdown: string;
  items: TextItem[];
  /** The engine's reason to distrust the text. */
  doubt?: string;
}

export interface Drafts {
  total: number;
  pages: Map<number, Draft>;
}

/** The engine could not parse the file; another might. */
export class Unparsed extends Error {}

export async function draftPages(bytes: Buffer, job: DocumentJob): Promise<Drafts> {
  const inspector: Inspector = await import("@firecrawl/pdf-inspector").catch(() => {
    throw new Unparsed(`pdf-inspector has no binary that loads on ${process.platform} ${process.arch}.`);
  });
  // Only the conversion takes a password, so a locked file's length is unknown until then, and it has no positions.
  const count = (await inspector.classifyPdfAsync(bytes).catch(() => undefined))?.pageCount;
  const pageNumbers = count && job.pages ? selectPages(job.pages, count, "page") : undefined;
  // Any other mode may download OCR models.
  const options = { mode: "Off" as OcrMode, offline: true, password: job.password, pageNumbers };
  const result = await inspector.processPdfWithOcr(bytes, options).catch((error: unknown) => {
    const message = errorMessage(error).replace(/^\w+: /, "");
    throw /encrypted|password/i.test(message) ? locked(job) : new Unparsed(`pdf-inspector failed: ${message}.`);
  });
  if (result.pageCount === 0) throw new Unparsed("pdf-inspector found no pages.");

  const itemsByPage = Map.groupBy(
    await inspector.extractTextWithPositionsAsync(bytes, pageNumbers).catch(() => []),
    ({ page }) => page,
  );
  const doubts = new Map(result.ocrReasonsByPage.map(({ page, reasons }) => [page, reasons.join()]));
  const vocabulary = vocabularyOf(result.markdown);
  const pages = result.pages.map(({ pageNumber, markdown }): [number, Draft] => {
    const items = itemsByPage.get(pageNumber) ?? [];
    const mended = markdown.trim() && mendPage(markdown, linesOf(items), vocabulary);
    return [pageNumber, { markdown: mended, items, doubt: doubts.get(pageNumber) }];
  });
  return { total: result.pageCount, pages: new Map(pages) };
}
