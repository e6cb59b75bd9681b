import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { serveJobs } from "../../kit/process/serve-jobs.ts";
import { isDocumentExtension, textFormatOf } from "./formats.ts";
import { identify, isOldOffice } from "./identify.ts";
import type { DocumentJob, Extraction } from "./job.ts";

serveJobs(async (job: DocumentJob): Promise<Extraction> => {
  const bytes = await readFile(job.path);
  const extension = extname(job.path).slice(1).toLowerCase();
  // Programs export workbooks under the name .csv, and the content decides.
  const isBinary =
    bytes.toString("latin1", 0, 4) === "PK\x03\x04" || isOldOffice(bytes) || bytes.toString("latin1", 0, 5) === "%PDF-";
  const textFormat = isBinary || bytes.length === 0 ? undefined : textFormatOf(extension);
  if (textFormat === "notebook") return (await import("./notebook.ts")).extractNotebook(bytes, job);
  if (textFormat === "table") {
    const { text, notes } = (await import("./text.ts")).decodeText(bytes);
    if (job.pages) notes.push(`${extension.toUpperCase()} has no pages, so the whole file is shown.`);
    return { format: extension, engine: "built-in", parts: [{ markdown: text }], notes };
  }
  const format = await identify(bytes, extension);
  const extraction =
    format === "pdf"
      ? await (await import("./pdf/extract.ts")).extractPdf(bytes, job)
      : await (await import("./office/extract.ts")).extractOffice(bytes, format, job);
  if ((isDocumentExtension(extension) || textFormatOf(extension)) && extension.slice(0, 2) !== format.slice(0, 2)) {
    extraction.notes.unshift(`The file is named .${extension} but is ${format.toUpperCase()}, and was read as that.`);
  }
  return extraction;
});
