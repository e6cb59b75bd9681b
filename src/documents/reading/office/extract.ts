import { toMarkdownBytes } from "@firecrawl/anydoc";
import { errorCode, errorMessage, plural } from "../../../kit/output/text.ts";
import { isOldOffice } from "../identify.ts";
import { type DocumentJob, type Extraction, OLD_FORMAT_FAILURE } from "../job.ts";
import { selectPages } from "../pages.ts";
import { tidyTables } from "../tables.ts";
import { OfficePackage } from "./package.ts";
import { prepareSheets, splitSheets } from "./sheets.ts";
import { prepareSlides, splitSlides } from "./slides.ts";
import { prepareWord } from "./word.ts";

export async function extractOffice(bytes: Buffer, format: string, job: DocumentJob): Promise<Extraction> {
  const { markdown, sheetNames, notes } = await convert(bytes, format).catch((error: unknown) => {
    throw explain(error, bytes, format);
  });
  const base = { format, engine: "anydoc", notes };
  const sections =
    format === "pptx" ? splitSlides(markdown) : sheetNames.length > 0 ? splitSheets(markdown, sheetNames) : [];
  if (sections.length === 0) {
    if (job.pages) notes.push(`${format.toUpperCase()} has no fixed pages, so the whole document is shown.`);
    if (!markdown.trim()) notes.push("The document has no text.");
    return { ...base, parts: [{ markdown: markdown.trim() }] };
  }
  const unit = format === "pptx" ? "slide" : "sheet";
  const parts = selectPages(job.pages, sections.length, unit).map((number) => ({
    number,
    markdown: sections[number - 1]?.trim() ?? "",
  }));
  return { ...base, paging: { unit, total: sections.length }, parts };
}

async function convert(
  bytes: Buffer,
  format: string,
): Promise<{ markdown: string; sheetNames: string[]; notes: string[] }> {
  if (!["docx", "pptx", "xlsx"].includes(format)) {
    const notes = [`In ${format.toUpperCase()} files, equations, slide numbers and custom number formats may be lost.`];
    return { markdown: tidyTables(await toMarkdownBytes(bytes)), sheetNames: [], notes };
  }
  const office = new OfficePackage(bytes);
  if (format === "docx") prepareWord(office);
  if (format === "pptx") prepareSlides(office);
  const sheetNames = format === "xlsx" ? prepareSheets(office) : [];
  const images = office.names(/\/media\/./).length;
  if (images > 0) office.notes.push(`Left out, apart from any description: ${plural(images, "image")}.`);
  const markdown = office.release(tidyTables(await toMarkdownBytes(office.toBytes())));
  return { markdown, sheetNames, notes: office.notes };
}

function explain(error: unknown, bytes: Buffer, format: string): unknown {
  const detail = errorMessage(error);
  if (error instanceof RangeError || errorCode(error) === "resourceLimit")
    return new Error(`It is too large to convert: ${detail}`);
  if (errorCode(error) === "encrypted")
    return new Error("It is encrypted, and password opens only PDFs. Save a copy without the password.");
  if (isOldOffice(bytes)) {
    const failure = new Error(`It is in an old Office format, and the built-in reader failed (${detail}).`);
    return Object.assign(failure, { code: OLD_FORMAT_FAILURE });
  }
  return new Error(`It is a damaged ${format.toUpperCase()} file (${detail}). Get a fresh copy.`);
}
