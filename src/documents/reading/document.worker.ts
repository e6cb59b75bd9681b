import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { serveJobs } from "../../kit/process/serve-jobs.ts";
import { isDocumentExtension } from "./formats.ts";
import { identify } from "./identify.ts";
import type { DocumentJob, Extraction } from "./job.ts";

serveJobs(async (job: DocumentJob): Promise<Extraction> => {
  const bytes = await readFile(job.path);
  const extension = extname(job.path).slice(1).toLowerCase();
  const format = await identify(bytes, extension);
  const extraction =
    format === "pdf"
      ? await (await import("./pdf/extract.ts")).extractPdf(bytes, job)
      : await (await import("./office/extract.ts")).extractOffice(bytes, format, job);
  if (isDocumentExtension(extension) && extension.slice(0, 2) !== format.slice(0, 2)) {
    extraction.notes.unshift(`The file is named .${extension} but is ${format.toUpperCase()}, and was read as that.`);
  }
  return extraction;
});
