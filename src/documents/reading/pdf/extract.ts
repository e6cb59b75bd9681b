import type { OcrMode } from "@firecrawl/pdf-inspector";
import { errorMessage } from "../../../kit/output/text.ts";
import type { DocumentJob, Extraction } from "../job.ts";
import { describePages, selectPages } from "../pages.ts";
import { linesOf } from "./lines.ts";
import { mendPage, vocabularyOf } from "./mend.ts";

type Inspector = typeof import("@firecrawl/pdf-inspector");

interface PdfText {
  total: number;
  /** `doubt` is the engine's reason to distrust a page's text. */
  pages: { number: number; markdown: string; doubt?: string }[];
}

/** The engine could not parse the file; another might. */
class Unparsed extends Error {}

export async function extractPdf(bytes: Buffer, job: DocumentJob): Promise<Extraction> {
  let { fallbackReason } = job;
  if (!fallbackReason) {
    try {
      return { ...report(await readNatively(bytes, job)), engine: "pdf-inspector" };
    } catch (error) {
      if (!(error instanceof Unparsed)) throw error;
      fallbackReason = error.message;
    }
  }
  return { ...report(await readPlainly(bytes, job)), engine: "unpdf", fallbackReason };
}

function locked({ password }: DocumentJob): Error {
  return new Error(
    password
      ? "It is encrypted, and that password is wrong."
      : "It is encrypted. Give its password to doc_to_md, or to pi-rig read as --password.",
  );
}

async function readNatively(bytes: Buffer, job: DocumentJob): Promise<PdfText> {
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

  const wanted = new Set(selectPages(job.pages, result.pageCount, "page"));
  const items = Map.groupBy(
    await inspector.extractTextWithPositionsAsync(bytes, pageNumbers).catch(() => []),
    ({ page }) => page,
  );
  const doubts = new Map(result.ocrReasonsByPage.map(({ page, reasons }) => [page, reasons.join()]));
  const vocabulary = vocabularyOf(result.markdown);
  const pages = result.pages
    .filter(({ pageNumber }) => wanted.has(pageNumber))
    .map(({ pageNumber: number, markdown }) => {
      const lines = linesOf(items.get(number) ?? []);
      // The engine blanks a page that it distrusts, such as a scan with a text layer or a chart with labels.
      const text = markdown.trim() ? mendPage(markdown, lines, vocabulary) : lines.map((line) => line.text).join("\n");
      const hasImage = items.get(number)?.some(({ itemType }) => itemType === "Image");
      return { number, markdown: text, doubt: doubts.get(number) ?? (hasImage && !text ? "scanned" : undefined) };
    });
  return { total: result.pageCount, pages };
}

async function readPlainly(bytes: Buffer, job: DocumentJob): Promise<PdfText> {
  const { getDocumentProxy } = await import("unpdf");
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { password: job.password, verbosity: 0 }).catch(
    (error: Error) => {
      if (error.name === "PasswordException") throw locked(job);
      throw new Error(`It is a damaged PDF (${error.message.replace(/\.$/, "")}). Get a fresh copy.`);
    },
  );
  try {
    const pages: PdfText["pages"] = [];
    for (const number of selectPages(job.pages, pdf.numPages, "page")) {
      const { items } = await (await pdf.getPage(number)).getTextContent();
      const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
      pages.push({ number, markdown: text.trim() });
    }
    return { total: pdf.numPages, pages };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function report({ total, pages }: PdfText): Omit<Extraction, "engine"> {
  const isScan = (doubt = ""): boolean => /scan|image/.test(doubt);
  const list = (matches: (page: PdfText["pages"][number]) => unknown): string =>
    describePages(pages.filter(matches).map(({ number }) => number));
  const scanned = list(({ markdown, doubt }) => !markdown && isScan(doubt));
  if (pages.every(({ markdown }) => !markdown)) {
    const why = scanned ? `scanned images (pages ${scanned})` : "blank pages, images or outlines";
    throw new Error(
      `It has no text to extract, only ${why}. OCR is not built in; run a program such as ocrmypdf on it first.`,
    );
  }
  const findings = {
    "Scanned pages left out, since OCR is not built in": scanned,
    "Pages with no text to extract": list(({ markdown, doubt }) => !markdown && !isScan(doubt)),
    "Pages that are mostly images, whose content is left out": list(({ markdown, doubt }) => markdown && isScan(doubt)),
    "Pages whose text may be garbled or incomplete": list(({ markdown, doubt }) => markdown && doubt && !isScan(doubt)),
  };
  const notes = Object.entries(findings).flatMap(([finding, numbers]) => (numbers ? [`${finding}: ${numbers}.`] : []));
  return { format: "pdf", paging: { unit: "page", total }, parts: pages, notes };
}
