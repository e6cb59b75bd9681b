import { toMarkdownBytes } from "@firecrawl/anydoc";
import { errorCode, errorMessage, plural } from "../../../kit/output/text.ts";
import { isOldOffice } from "../identify.ts";
import { type DocumentJob, type Extraction, OLD_FORMAT_FAILURE } from "../job.ts";
import { selectPages } from "../pages.ts";
import { tidyTables } from "../tables.ts";
import { withLostText } from "./lost-text.ts";
import { marked, notesOnMarks, spellMarks } from "./marks.ts";
import { readOldFormat } from "./old-formats.ts";
import { prepareOpenDocument } from "./open-document.ts";
import { OfficePackage } from "./package.ts";
import { sheetsOf } from "./sheets.ts";
import { completeSlide, prepareSlides, splitSlides } from "./slides.ts";
import { prepareWord } from "./word.ts";

/** A document's Markdown, or else a function for that of each slide or sheet. */
type Content = { notes: string[] } & ({ markdown: string } | { unit: "slide" | "sheet"; sections: (() => string)[] });

export async function extractOffice(bytes: Buffer, format: string, job: DocumentJob): Promise<Extraction> {
  const explained = async <Result>(step: () => Result): Promise<Awaited<Result>> => {
    try {
      return await step();
    } catch (error) {
      throw explain(error, bytes, format);
    }
  };
  const content = await explained(() => convert(bytes, format));
  const { notes } = content;
  const base = { format, engine: format === "xlsx" ? "built-in" : "anydoc", notes };
  if ("markdown" in content) {
    const markdown = content.markdown.trim();
    if (job.pages) notes.push(`${format.toUpperCase()} is not read in pages, so the whole document is shown.`);
    if (!markdown) notes.push("The document has no text.");
    notes.push(...notesOnMarks(markdown));
    return { ...base, parts: [{ markdown }] };
  }
  const { unit, sections } = content;
  const numbers = selectPages(job.pages, sections.length, unit);
  const parts = await explained(() =>
    numbers.map((number) => ({ number, markdown: sections[number - 1]?.().trim() ?? "" })),
  );
  return { ...base, paging: { unit, total: sections.length }, parts };
}

async function convert(bytes: Buffer, format: string): Promise<Content> {
  if (/^(doc|ppt|xls|xlsb|rtf)$/.test(format)) return readOldFormat(bytes, format);
  const office = new OfficePackage(bytes);
  const { notes } = office;
  const images = office.names(/\/media\/.|^Pictures\/./).length;
  if (images > 0) notes.push(`Left out, apart from any description: ${plural(images, "image")}.`);
  if (format === "xlsx") return { unit: "sheet", sections: sheetsOf(office), notes };

  const draft = async (): Promise<string> => tidyTables(await toMarkdownBytes(office.toBytes()));
  const finish = (markdown: string): string => spellMarks(office.release(markdown));
  if (format === "pptx") {
    const slides = prepareSlides(office);
    const drafts = splitSlides(await draft());
    const sections = slides.map((name, index) => () => finish(completeSlide(drafts[index] ?? "", name, office)));
    return { unit: "slide", sections, notes };
  }
  const xml =
    format === "docx" ? prepareWord(office) : format === "epub" ? prepareBook(office) : prepareOpenDocument(office);
  const whole = await draft();
  if (format !== "odp") return { markdown: finish(withLostText(whole, xml)), notes };
  const slides = xml.split(/(?=<draw:page[\s/>])/).slice(1);
  const drafts = splitSlides(whole);
  const sections = slides.map((slide, index) => () => finish(withLostText(drafts[index] ?? "", slide)));
  return { unit: "slide", sections, notes };
}

/** Keeps the raised and lowered text of an EPUB apart. The engine reads the rest of its HTML whole. */
function prepareBook(office: OfficePackage): string {
  for (const name of office.names(/\.x?html?$/)) {
    const html = office
      .read(name)
      .replace(/<(su[bp])\b[^>]*>([^<]+)<\/\1>/g, (_all, tag: string, text: string) =>
        marked(text, tag === "sup" ? "sup" : "sub"),
      );
    office.write(name, html);
  }
  return "";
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
