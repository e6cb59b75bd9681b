// Writes a Jupyter notebook as its cells and their outputs.
import { codeBlock } from "../../kit/output/markdown.ts";
import { errorMessage, isRecord, plainText, plural } from "../../kit/output/text.ts";
import type { DocumentJob, Extraction } from "./job.ts";
import { selectPages } from "./pages.ts";
import { decodeText } from "./text.ts";

type Fields = Record<string, unknown>;

/** The forms of one output, best first. */
const TEXT_FORMS = ["text/markdown", "text/plain", "text/latex", "application/json", "text/html"];
/** What Python prints for an object that has only a richer form. */
const PLACEHOLDER = /^<[\w.]+ (object|at 0x)[^\n]*>$/;
const EMBEDDED = /data:([\w/+.-]{1,60});base64,[\w+/=]+/g;

const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);

/** Text is stored whole, or as a list of lines. */
function joined(value: unknown, separator = ""): string {
  const lines = [value ?? ""].flat();
  return lines.every((line) => typeof line === "string") ? lines.join(separator) : JSON.stringify(value);
}

export function extractNotebook(bytes: Buffer, job: DocumentJob): Extraction {
  const { text, notes } = decodeText(bytes);
  const notebook = parse(text);
  // Version 3 keeps its cells in worksheets.
  const cells = listOf(notebook.cells ?? listOf(notebook.worksheets).flatMap((sheet) => sheet.cells));
  const { language_info, kernelspec } = fieldsOf(notebook.metadata);
  const language = joined(fieldsOf(language_info).name ?? fieldsOf(kernelspec).language);
  const parts = selectPages(job.pages, cells.length, "cell").map((number) => ({
    number,
    markdown: writeCell(cells[number - 1] ?? {}, language),
  }));
  const omitted = parts.flatMap(({ markdown }) => markdown.match(/\[[\w/+.-]+ left out\]/g) ?? []).length;
  if (omitted > 0) notes.push(`Left out, and marked in place: ${plural(omitted, "image")} or other rich output.`);
  notes.push("The file itself is JSON, in which a cell's lines are quoted strings. Edits must match that.");
  return { format: "ipynb", engine: "built-in", paging: { unit: "cell", total: cells.length }, parts, notes };
}

function parse(text: string): Fields {
  let notebook: Fields;
  try {
    notebook = fieldsOf(JSON.parse(text));
  } catch (error) {
    throw new Error(`It is not valid JSON (${errorMessage(error)}). Look for a merge conflict or a cut-off end.`);
  }
  if (Array.isArray(notebook.cells ?? notebook.worksheets)) return notebook;
  throw new Error("It is JSON but no notebook, as it has no list of cells. Read it as text, such as with cat.");
}

function writeCell(cell: Fields, language: string): string {
  const source = joined(cell.source ?? cell.input).trimEnd();
  if (cell.cell_type === "raw") return codeBlock(source);
  if (cell.cell_type !== "code")
    return withoutEmbedded(source).replace(/\(attachment:[^)\s]+\)/g, "$& [image left out]");
  const count = cell.execution_count ?? cell.prompt_number;
  const title = typeof count === "number" ? `In [${count}]:` : "In [ ]:";
  return [`${title}\n${codeBlock(source, language)}`, ...listOf(cell.outputs).map(writeOutput)].join("\n\n");
}

function writeOutput(output: Fields): string {
  const block = (title: string, text: string): string => `${title}:\n${codeBlock(asShown(text))}`;
  if (output.output_type === "stream")
    return block(joined(output.name ?? output.stream) || "stdout", joined(output.text));
  if ("ename" in output) {
    const summary = `${joined(output.ename)}: ${joined(output.evalue)}`;
    const trace = plainText(joined(output.traceback, "\n"));
    return block("Error", trace.includes(summary) ? trace : `${trace}\n${summary}`.trim());
  }
  const older = {
    "text/plain": output.text,
    "text/html": output.html,
    "text/latex": output.latex,
    "image/png": output.png,
    "image/jpeg": output.jpeg,
  };
  const data = fieldsOf(output.data ?? older);
  const texts = TEXT_FORMS.map((form) => joined(data[form])).filter(Boolean);
  const text = texts.find((form) => !PLACEHOLDER.test(form)) ?? texts[0];
  const other = Object.keys(data).find((form) => data[form] && !TEXT_FORMS.includes(form));
  return [text && block("Output", withoutEmbedded(text)), other && `[${other} left out]`].filter(Boolean).join("\n");
}

function withoutEmbedded(text: string): string {
  return text.replace(EMBEDDED, "[$1 left out]");
}

/** A progress bar rewrites its line, and only the last state shows. */
function asShown(text: string): string {
  const lines = text.split("\n").map((line) => line.split("\r").findLast(Boolean) ?? "");
  return plainText(lines.join("\n")).trimEnd();
}
