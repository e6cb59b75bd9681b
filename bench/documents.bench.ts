// Compares our reading of a folder of documents with poppler and with the files' own XML.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { convertDocument } from "../src/documents/reading/convert.ts";
import { errorMessage } from "../src/kit/output/text.ts";
import { findProgram } from "../src/kit/process/processes.ts";
import { type Difference, differences } from "./documents/compare.ts";
import { splitFiles } from "./documents/split.ts";
import type { Benchmark, Figure } from "./measure.ts";

const DOUBT = /\bmay\b|OCR|scanned|no text|mostly images|not UTF-8/i;
/** This note excuses nothing: its pages are compared like any other. */
const LAYOUT = /in their layout/;

interface Verdict {
  name: string;
  /** Differences that no note owns up to. */
  silent: Difference[];
  isExact: boolean;
  hasDoubt: boolean;
  hasLayout: boolean;
}

async function judge(folder: string, name: string): Promise<Verdict> {
  const path = resolve(folder, name);
  const { markdown, notes } = await convertDocument({ path }, "builtin").then(
    ({ markdown, headers }) => ({ markdown, notes: [headers.Note ?? []].flat() }),
    (error: unknown) => ({ markdown: undefined, notes: [errorMessage(error).replace(name, "")] }),
  );
  if (markdown === undefined) {
    const isRight = isLocked(path) && /encrypted/.test(notes.join());
    const isScan = /no text to extract/.test(notes.join()) && differences(path, "").length === 0;
    const silent = isRight || isScan ? [] : [{ what: `refused: ${notes.join()}` }];
    return { name, silent, isExact: isRight, hasDoubt: !isRight, hasLayout: false };
  }
  const found = differences(path, markdown);
  const doubts = notes.filter((note) => DOUBT.test(note));
  const silent = found.filter((difference) => !doubts.some((note) => isAbout(note, difference)));
  const hasLayout = notes.some((note) => LAYOUT.test(note));
  return { name, silent, isExact: found.length === 0, hasDoubt: doubts.length > 0, hasLayout };
}

function isLocked(path: string): boolean {
  const bytes = readFileSync(path);
  return (
    bytes.includes("/Encrypt") || bytes.includes("EncryptedPackage", 0, "utf16le") || bytes.includes("encryption-data")
  );
}

/** Only a note that names the very page counts. A warning about a whole format excuses nothing. */
function isAbout(note: string, { what, page }: Difference): boolean {
  if (page === undefined) return what === "not UTF-8" && note.includes(what);
  const ranges = /: ([\d, -]+)\./.exec(note)?.[1]?.split(", ") ?? [];
  return ranges.some((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return page >= first && page <= last;
  });
}

async function figures(title: string, folder: string, names: readonly string[]): Promise<Figure[]> {
  const verdicts: Verdict[] = [];
  for (const name of names.filter((name) => !name.endsWith(".md"))) verdicts.push(await judge(folder, name));
  for (const { name, silent } of verdicts.filter(({ silent }) => silent.length > 0)) {
    const examples = silent.slice(0, 4).map(({ what, page }) => `${page ? `page ${page}: ` : ""}${what.slice(0, 90)}`);
    console.error(`${name}, ${silent.length} differences: ${examples.join("; ")}`);
  }
  const share = (what: string, counts: (verdict: Verdict) => boolean): Figure => {
    const { length } = verdicts.filter(counts);
    const value = (100 * length) / verdicts.length;
    return { name: `${title}: ${what}`, value, unit: "%", detail: `${length} of ${verdicts.length}` };
  };
  return [
    { ...share("right, or a note says otherwise", ({ silent }) => silent.length === 0), atLeast: 98 },
    { ...share("with a note of doubt", ({ hasDoubt }) => hasDoubt), atMost: 10 },
    share("no difference found", ({ isExact }) => isExact),
    share("with a note of doubt or a page in its layout", ({ hasDoubt, hasLayout }) => hasDoubt || hasLayout),
  ];
}

const benchmark: Benchmark = async ({ documents, "held-out": heldOut }) => {
  if (!documents && !heldOut) return "give --documents a folder of PDF and Office files.";
  if (!findProgram("pdftotext") || !findProgram("soffice")) return "install poppler and LibreOffice, to compare with.";
  return [
    ...(documents ? await figures("Development", documents, splitFiles(documents).development) : []),
    ...(heldOut ? await figures("Held out", heldOut, splitFiles(heldOut).heldOut) : []),
  ];
};

export default benchmark;
