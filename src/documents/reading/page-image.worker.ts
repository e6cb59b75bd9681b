// Without poppler a page cannot be drawn, but a scan is one image, which can be taken out as it is.
import { readFile } from "node:fs/promises";
import { extractImages } from "unpdf";
import { serveJobs } from "../../kit/process/serve-jobs.ts";
import type { DocumentJob } from "./job.ts";
import { openPdf } from "./pdf/open.ts";

serveJobs(async (job: DocumentJob & { page: number }): Promise<Uint8Array | undefined> => {
  const pdf = await openPdf(await readFile(job.path), job);
  try {
    const images = await extractImages(pdf, job.page, { format: "png" });
    return images.sort((a, b) => b.width * b.height - a.width * a.height)[0]?.data;
  } finally {
    await pdf.loadingTask.destroy();
  }
});
