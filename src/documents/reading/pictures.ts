// Pages of a PDF as images, for a model to look at or for OCR.
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { runIsolated } from "../../kit/process/isolate.ts";
import { findProgram, run } from "../../kit/process/processes.ts";
import { privateTempDir } from "../../kit/storage/paths.ts";
import type { DocumentJob } from "./job.ts";
import { timeoutFor } from "./limits.ts";

export const GET_POPPLER = "install poppler (apt install poppler-utils, or brew install poppler)";

/** `pixels` is the longer side: what providers scale an image down to, and about 300 dots to the inch. */
export const DRAWINGS = {
  model: { flag: "-png", extension: "png", pixels: 1568 },
  ocr: { flag: "-gray", extension: "pgm", pixels: 3300 },
};

export interface Picture {
  bytes: Buffer;
  /** False when it is only the largest image on the page. */
  isWholePage: boolean;
}

/** Undefined when the page cannot be drawn and holds no image. */
export async function pictureOf(
  job: DocumentJob,
  page: number,
  purpose: keyof typeof DRAWINGS,
  signal?: AbortSignal,
): Promise<Picture | undefined> {
  const limits = { timeoutMs: timeoutFor("CONVERT"), signal };
  // pdftoppm takes a password only on its command line, where every user of the machine could read it.
  if (job.password || !findProgram("pdftoppm")) {
    const png = await runIsolated<Uint8Array | undefined>("page-image", { ...job, page }, limits);
    return png && { bytes: Buffer.from(png), isWholePage: false };
  }
  const folder = await mkdtemp(join(privateTempDir("pages"), "page-"));
  try {
    const { flag, extension, pixels } = DRAWINGS[purpose];
    const range = ["-f", `${page}`, "-l", `${page}`, "-singlefile"];
    const args = [flag, "-cropbox", "-scale-to", `${pixels}`, ...range, job.path, join(folder, "page")];
    const { code, stderr } = await run("pdftoppm", args, limits);
    if (code !== 0) throw new Error(`pdftoppm could not draw page ${page}: ${stderr.trim().split("\n").at(-1)}`);
    return { bytes: await readFile(join(folder, `page.${extension}`)), isWholePage: true };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
