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

const MAX_FILE_MB = 250;

export type PdfEngine = "builtin" | "pymupdf4llm";

export async function convertDocument(request: DocumentRequest, pdfEngine: PdfEngine): Promise<ConvertedDocument> {
  const { path, signal } = request;
  const job = { path, pages: request.pages?.toString(), password: request.password || undefined };
  try {
    const file = await stat(path);
    if (!file.isFile()) throw new Error("It is not a file.");
    if (file.size > MAX_FILE_MB * 2 ** 20) throw new Error(`It is larger than ${MAX_FILE_MB} MB. Split it first.`);
    const extraction = await extract(job, signal);
    const wantsPymupdf = pdfEngine === "pymupdf4llm" && extraction.format === "pdf";
    return assemble(wantsPymupdf ? await rereadWithPymupdf(extraction, job, signal) : extraction);
  } catch (cause) {
    signal?.throwIfAborted();
    const why = errorCode(cause) === "ENOENT" ? `There is no file at ${path}.` : errorMessage(cause);
    throw new Error(`Cannot convert ${basename(path)}. ${why}`, { cause });
  }
}

async function extract(job: DocumentJob, signal?: AbortSignal): Promise<Extraction> {
  const attempt = (changes: Partial<DocumentJob> = {}): Promise<Extraction> =>
    runIsolated("document", { ...job, ...changes }, { timeoutMs: timeoutFor("CONVERT"), signal });
  try {
    return await attempt();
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
    return {
      ...(await withModernCopy(job.path, (path) => attempt({ path }), signal)),
      engine: "LibreOffice and anydoc",
    };
  }
}

/** The built-in engine has already checked the password and the pages, and its text stands in on a failure. */
async function rereadWithPymupdf(builtIn: Extraction, job: DocumentJob, signal?: AbortSignal): Promise<Extraction> {
  const pages = builtIn.parts.flatMap(({ number }) => number ?? []);
  try {
    const texts = await readWithPymupdf({ path: job.path, password: job.password, pages }, signal);
    const parts = texts.map((text, index) => ({ number: pages[index], markdown: text.trim() }));
    return { ...builtIn, parts, engine: "pymupdf4llm", fallbackReason: undefined };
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
      Engine: engine === "unpdf" ? "unpdf (degraded: plain text, with no headings or tables)" : engine,
      "Fallback-Reason": fallbackReason,
      Note: notes,
    },
  };
}
