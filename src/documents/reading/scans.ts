// Decides what becomes of the pages of a PDF that gave no text.
import { errorMessage } from "../../kit/output/text.ts";
import type { DocumentRequest } from "../../kit/ports/documents.ts";
import { findProgram } from "../../kit/process/processes.ts";
import type { Extraction } from "./job.ts";
import { type Recognised, recognise } from "./ocr.ts";
import { describePages } from "./pages.ts";
import { pictureOf } from "./pictures.ts";

/** A page takes a few seconds. */
const MOST_OCR_PAGES = 10;
const LOOK = "To see a page, call doc_to_md with pages and image: true.";
const GET_TESSERACT = "For OCR, install tesseract (apt install tesseract-ocr, or brew install tesseract).";

/** A model that takes images is told how to look. For any other reader they go through OCR, if that is installed. */
export async function withScans(extraction: Extraction, request: DocumentRequest): Promise<Extraction> {
  if (!extraction.unread) return extraction;
  const { scanned, blank } = extraction.unread;
  const usesOcr = !request.takesImages && findProgram("tesseract") !== undefined;
  const { texts, problem } = await readAll(usesOcr ? [...scanned, ...blank] : [], request);
  const unread = (pages: number[]): string => describePages(pages.filter((page) => !texts.has(page)));
  const advice = request.takesImages ? LOOK : usesOcr ? (problem ?? "OCR found no words there.") : GET_TESSERACT;
  const parts = extraction.parts.map((part) => {
    const read = texts.get(part.number ?? 0);
    if (!read) return part;
    return {
      ...part,
      markdown: `${part.markdown}\n\n<!-- OCR, confidence ${read.confidence}% -->\n${read.markdown}`.trim(),
    };
  });
  if (parts.every(({ markdown }) => !markdown)) {
    const why = scanned.length > 0 ? `scanned images (pages ${unread(scanned)})` : "blank pages, images or outlines";
    throw new Error(`It has no text to extract, only ${why}. ${advice}`);
  }
  const recognised = describePages([...texts.keys()].sort((a, b) => a - b));
  const lowest = Math.min(...texts.values().map(({ confidence }) => confidence));
  const needsAdvice = unread([...scanned, ...blank]) || (request.takesImages && extraction.hasPictures);
  const notes = [
    recognised &&
      `Pages read by OCR, so any word or number may be wrong or missing: ${recognised}. Lowest confidence of a page: ${lowest}%. The least sure words end in (?).`,
    unread(scanned) && `Scanned pages left out: ${unread(scanned)}.`,
    unread(blank) && `Pages with no text to extract: ${unread(blank)}.`,
    needsAdvice ? advice : "",
  ];
  return { ...extraction, parts, notes: [...extraction.notes, ...notes.filter(Boolean)] };
}

async function readAll(
  pages: readonly number[],
  { path, password, signal }: DocumentRequest,
): Promise<{ texts: Map<number, Recognised>; problem?: string }> {
  const texts = new Map<number, Recognised>();
  try {
    for (const page of pages.slice(0, MOST_OCR_PAGES)) {
      const picture = await pictureOf({ path, password }, page, "ocr", signal);
      const read = picture && (await recognise(picture.bytes, signal));
      if (read) texts.set(page, read);
    }
  } catch (error) {
    signal?.throwIfAborted();
    return { texts, problem: `OCR stopped. ${errorMessage(error)}` };
  }
  if (pages.length <= MOST_OCR_PAGES) return { texts };
  return { texts, problem: `One call reads ${MOST_OCR_PAGES} pages by OCR. Ask doc_to_md for the others with pages.` };
}
