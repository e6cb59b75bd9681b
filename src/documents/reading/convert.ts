import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { errorCode, errorMessage, plural } from "../../kit/output/text.ts";
import type { ConvertedDocument, DocumentRequest } from "../../kit/ports/documents.ts";
import { JobFailure, runIsolated } from "../../kit/process/isolate.ts";
import { findProgram } from "../../kit/process/processes.ts";
import { type DocumentJob, type Extraction, OLD_FORMAT_FAILURE } from "./job.ts";
import { withModernCopy } from "./libreoffice.ts";
import { timeoutFor } from "./limits.ts";
import { describePages } from "./pages.ts";
import { readWithPymupdf } from "./pymupdf.ts";
import { withScans } from "./scans.ts";

const MAX_FILE_MB = 250;

export type PdfEngine = "builtin" | "pymupdf4llm";

export function convertDocument(request: DocumentRequest, pdfEngine: PdfEngine): Promise<ConvertedDocument> {
  return withFile(request, async (job) => {
    const extraction = await extract(job, request.signal);
    const wantsPymupdf = pdfEngine === "pymupdf4llm" && extraction.format === "pdf";
    const read = wantsPymupdf ? await rereadWithPymupdf(extraction, job, request.signal) : extraction;
    return assemble(await withScans(read, request));
  });
}

/** Fails as a conversion would on a file that is locked or damaged. */
export function countPdfPages(request: DocumentRequest): Promise<number> {
  return withFile(request, async (job) => {
    const { format, paging } = await extract({ ...job, pages: "1" }, request.signal);
    if (format === "pdf" && paging) return paging.total;
    throw new Error("Only a PDF's pages can be shown as images. Export it as a PDF, or leave out image.");
  });
}

async function withFile<Result>(
  request: DocumentRequest,
  read: (job: DocumentJob) => Promise<Result>,
): Promise<Result> {
  const { path, signal } = request;
  try {
    const file = await stat(path);
    if (!file.isFile()) throw new Error("It is not a file.");
    if (file.size > MAX_FILE_MB * 2 ** 20) throw new Error(`It is larger than ${MAX_FILE_MB} MB. Split it first.`);
    return await read({ path, pages: request.pages?.toString(), password: request.password || undefined });
  } catch (cause) {
    signal?.throwIfAborted();
    const why = errorCode(cause) === "ENOENT" ? `There is no file at ${path}.` : errorMessage(cause);
    throw new Error(`Cannot convert ${basename(path)}. ${why}`, { cause });
  }
}

async function extract(job: DocumentJob, signal?: AbortSignal): Promise<Extraction> {
  const attempt = (changes: Partial<DocumentJob> = {}): Promise<Extraction> =>
    runIsolated("document", { ...job, ...changes }, { timeoutMs: timeoutFor("CONVERT"), signal });
  const throughLibreOffice = async (format?: string): Promise<Extraction> => {
    const copy = await withModernCopy(job.path, (path) => attempt({ path }), signal);
    return { ...copy, format: format ?? copy.format, engine: "LibreOffice and anydoc" };
  };
  try {
    const extraction = await attempt();
    // The built-in reader gets only the bare text of these, in which 10⁶ is 106.
    if (!/^(doc|ppt)$/.test(extraction.format) || !findProgram("soffice")) return extraction;
    return await throughLibreOffice(extraction.format).catch((error: unknown) => {
      signal?.throwIfAborted();
      return { ...extraction, fallbackReason: `LibreOffice was not used. ${errorMessage(error)}` };
    });
  } catch (error) {
    const message = errorMessage(error);
    if (error instanceof JobFailure && /\.pdf$/i.test(job.path)) {
      return attempt({ fallbackReason: `pdf-inspector gave no result. ${message}` }).catch((second: unknown) => {
        const advice = "Ask for fewer pages, or raise PI_DOC_TO_MD_CONVERT_TIMEOUT_MS.";
        throw second instanceof JobFailure ? new Error(`${second.message} ${advice}`) : second;
      });
    }
    if (errorCode(error) !== OLD_FORMAT_FAILURE) throw error;
    if (!findProgram("soffice")) throw new Error(`${message} It may be damaged; install LibreOffice to have that try.`);
    return throughLibreOffice();
  }
}

/** The built-in engine has already checked the password and the pages, and its text stands in on a failure. */
async function rereadWithPymupdf(builtIn: Extraction, job: DocumentJob, signal?: AbortSignal): Promise<Extraction> {
  const pages = builtIn.parts.flatMap(({ number }) => number ?? []);
  try {
    const texts = await readWithPymupdf({ path: job.path, password: job.password, pages }, signal);
    const parts = texts.map((text, index) => ({ number: pages[index], markdown: text.trim() }));
    const others = builtIn.notes.filter((note) => !note.includes("in their layout"));
    const notes = [
      ...others,
      "This engine's Markdown is not checked against the page, and may lack form values and comments.",
    ];
    return { ...builtIn, parts, notes, engine: "pymupdf4llm", fallbackReason: undefined };
  } catch (error) {
    signal?.throwIfAborted();
    const fallbackReason = `pymupdf4llm was not used. ${errorMessage(error)} ${builtIn.fallbackReason ?? ""}`;
    return { ...builtIn, fallbackReason: fallbackReason.trim() };
  }
}

function assemble({ format, engine, fallbackReason, paging, parts, notes }: Extraction): ConvertedDocument {
  const numbers = parts.flatMap(({ number }) => number ?? []);
  const shown = paging && numbers.length < paging.total ? `, showing ${describePages(numbers)}` : "";
  const marked = parts.flatMap(({ number, markdown }) => [paging && `<!-- ${paging.unit} ${number} -->`, markdown]);
  return {
    markdown: marked.filter(Boolean).join("\n\n"),
    headers: {
      Document: `${format.toUpperCase()}${paging ? `, ${plural(paging.total, paging.unit)}` : ""}${shown}`,
      Engine: engine === "unpdf" ? "unpdf (degraded: printed lines, with no headings)" : engine,
      "Fallback-Reason": fallbackReason,
      Note: notes,
    },
  };
}
