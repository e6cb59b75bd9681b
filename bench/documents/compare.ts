// Chooses the independent account of a file that our Markdown is compared with.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, parse } from "node:path";
import { comparePdf } from "./poppler.ts";
import { compareNumbering, compareProse } from "./prose-xml.ts";
import { compareSheets } from "./sheet-xml.ts";
import { missingWords, phraseOf, visibleText, wordsOf } from "./words.ts";

export interface Difference {
  what: string;
  /** Of a PDF. */
  page?: number;
}

/** Formats with no XML of their own, and what LibreOffice saves them as. */
const MODERN: Record<string, string> = { doc: "docx", rtf: "docx", ppt: "pptx", xls: "xlsx", xlsb: "xlsx" };

/** A file that the other programs cannot read counts against us, since nothing shows that we read it right. */
export function differences(path: string, markdown: string): Difference[] {
  try {
    return differencesIn(path, markdown);
  } catch (error) {
    return [{ what: `could not be compared: ${error}` }];
  }
}

function differencesIn(path: string, markdown: string): Difference[] {
  const extension = parse(path).ext.slice(1).toLowerCase();
  if (extension !== "pdf") return compare(path, extension, markdown).map((what) => ({ what }));
  return comparePdf(path, markdown).flatMap((found, index) => found.map((what) => ({ what, page: index + 1 })));
}

function compare(path: string, extension: string, markdown: string): string[] {
  const modern = MODERN[extension];
  if (modern) return savedAs(path, modern, (copy) => compare(copy, modern, markdown));
  if (/^xls[xm]$/.test(extension)) return compareSheets(path, markdown);
  if (extension === "ipynb") return compareNotebook(path, markdown);
  if (extension === "csv") return compareLines(path, markdown);
  const numbering = /^(docx|odt)$/.test(extension)
    ? savedAs(path, "txt", (copy) => compareNumbering(readFileSync(copy, "utf8"), markdown))
    : [];
  return [...compareProse(path, markdown), ...numbering];
}

function savedAs(path: string, extension: string, read: (copy: string) => string[]): string[] {
  const folder = mkdtempSync(join(tmpdir(), "rig-bench-"));
  try {
    const convert = (profile: string): void => {
      const args = [`-env:UserInstallation=file://${join(folder, profile)}`, "--headless", "--convert-to", extension];
      execFileSync("soffice", [...args, "--outdir", folder, path], { stdio: "ignore", timeout: 120_000 });
    };
    try {
      convert("profile");
    } catch {
      // LibreOffice now and then fails to start, whatever the file.
      convert("second-profile");
    }
    return read(join(folder, `${parse(path).name}.${extension}`));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function compareLines(path: string, markdown: string): string[] {
  const shown = new Set(markdown.split("\n").map(phraseOf));
  const bytes = readFileSync(path);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  const lines = new TextDecoder(encoding).decode(bytes).split(/\r\n?|\n/);
  const wrong = lines.filter((line) => line.includes("\ufffd") || (line.trim() && !shown.has(phraseOf(line))));
  return wrong.map((line) => (line.includes("\ufffd") ? "not UTF-8" : `changed "${line}"`));
}

function compareNotebook(path: string, markdown: string): string[] {
  const texts: string[] = [];
  JSON.parse(readFileSync(path, "utf8"), (key, value: unknown) => {
    if (/^(source|text|evalue)$/.test(key)) texts.push([value].flat().join(""));
    return value;
  });
  const lost = missingWords(wordsOf(visibleText(texts.join(" "))), wordsOf(visibleText(markdown)));
  return [...lost.map((word) => `lost "${word}"`), ...(/[\w+/]{200}/.test(markdown) ? ["showed base64"] : [])];
}
