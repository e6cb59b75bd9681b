// Formats with no XML to rewrite or to check against.
import { toMarkdownBytes } from "@firecrawl/anydoc";
import { tidyTables } from "../tables.ts";
import { spellMarks } from "./marks.ts";
import { prepareRtf } from "./rtf.ts";

/** The engine's names for Excel's error values. */
const ERRORS: Record<string, string> = {
  Div0: "#DIV/0!",
  NA: "#N/A",
  Name: "#NAME?",
  Null: "#NULL!",
  Num: "#NUM!",
  Ref: "#REF!",
  Value: "#VALUE!",
  GettingData: "#GETTING_DATA",
};

export async function readOldFormat(bytes: Buffer, format: string): Promise<{ markdown: string; notes: string[] }> {
  const name = format.toUpperCase();
  if (format === "rtf") {
    const source = bytes.toString("latin1");
    const markdown = spellMarks(tidyTables(await toMarkdownBytes(Buffer.from(prepareRtf(source), "latin1"))));
    const hasObjects = /\\(pict|object|mmath)\b/.test(source);
    return { markdown, notes: hasObjects ? ["Left out: images, equations and embedded objects."] : [] };
  }
  const markdown = tidyTables(await toMarkdownBytes(bytes));
  if (format.startsWith("xls")) {
    const respelled = markdown.replace(/(?<=\| )\\?#(\w+)(?= \|)/g, (all, error: string) => ERRORS[error] ?? all);
    return {
      markdown: respelled,
      notes: [`Left out of ${name} files: comments, links, text boxes and number formats, so 25% reads as 0.25.`],
    };
  }
  const risks = "10⁶ may read as 106, µ as m, and deleted text as present; headers, comments and ticks are left out";
  return {
    markdown,
    notes: [`In ${name} files, ${risks}. Install LibreOffice, or save it as ${name}X, to have them read.`],
  };
}
