import { run } from "../../kit/process/processes.ts";
import { privateTempDir } from "../../kit/storage/paths.ts";
import { timeoutFor } from "./limits.ts";

// PyMuPDF is under the AGPL. It is never shipped or linked: uv fetches it, and it runs as a separate program.
// It prints notices to stdout, so the result is the last line.
const SCRIPT = `
import json, sys, pymupdf, pymupdf4llm
job = json.load(sys.stdin.buffer)
document = pymupdf.open(job["path"], filetype="pdf")
if document.needs_pass: document.authenticate(job.get("password", ""))
chunks = pymupdf4llm.to_markdown(document, pages=[n - 1 for n in job["pages"]], page_chunks=True)
print("\\n" + json.dumps([chunk["text"] for chunk in chunks]))`;

let warmVersion: string | undefined;

function pinnedVersion(): string {
  const version = process.env.PI_DOC_TO_MD_PYMUPDF_VERSION?.trim() || "1.27.2.3";
  if (!/^\d+(\.\d+)*$/.test(version)) throw new Error("PI_DOC_TO_MD_PYMUPDF_VERSION may hold only digits and dots.");
  return version;
}

async function python(script: string, timeoutMs: number, signal?: AbortSignal, input?: string): Promise<string> {
  const args = [
    "run",
    "--no-project",
    "--with",
    `pymupdf4llm==${pinnedVersion()}`,
    "--python",
    "3.14",
    "python",
    "-I",
    "-c",
    script,
  ];
  // Run outside the project, whose uv.toml could name another package index.
  const cwd = privateTempDir("uv");
  const { code, stdout, stderr } = await run("uv", args, { cwd, timeoutMs, signal, input, maxBytes: 50 * 2 ** 20 });
  if (code !== 0) throw new Error(`uv failed: ${stderr.trim().split("\n").at(-1)}`);
  return stdout;
}

/** The first run may download Python and the package, so it has a time limit of its own. Returns the version. */
export async function warmPymupdf(signal?: AbortSignal): Promise<string> {
  const version = pinnedVersion();
  if (warmVersion !== version) await python("import pymupdf4llm", timeoutFor("WARM"), signal);
  warmVersion = version;
  return version;
}

/** The Markdown of each of these pages. */
export async function readWithPymupdf(
  job: { path: string; pages: number[]; password?: string },
  signal?: AbortSignal,
): Promise<string[]> {
  await warmPymupdf(signal);
  const output = await python(SCRIPT, timeoutFor("CONVERT"), signal, JSON.stringify(job));
  const pages: string[] = JSON.parse(output.trimEnd().split("\n").at(-1) ?? "");
  if (pages.length !== job.pages.length) throw new Error(`it returned ${pages.length} of ${job.pages.length} pages.`);
  return pages;
}
