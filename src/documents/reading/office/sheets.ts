import { format, isDateFormat } from "numfmt";
import { plural } from "../../../kit/output/text.ts";
import { childElements, findElements, type OfficePackage } from "./package.ts";

const WORKBOOK = "xl/workbook.xml";
const DAYS_FROM_1900_TO_1904 = 1462;
const CELL = /<((?:\w+:)?)c( [^>]*)?(?<!\/)>(.*?)<\/\1c>/gs;

// The formats that a file names by number alone (ECMA-376, 18.8.30). 14 and 22 follow the reader's locale, so they are ISO here.
const BUILT_IN: Record<string, string> = {
  1: "0",
  2: "0.00",
  3: "#,##0",
  4: "#,##0.00",
  9: "0%",
  10: "0.00%",
  11: "0.00E+00",
  12: "# ?/?",
  13: "# ??/??",
  14: "yyyy-mm-dd",
  15: "d-mmm-yy",
  16: "d-mmm",
  17: "mmm-yy",
  18: "h:mm AM/PM",
  19: "h:mm:ss AM/PM",
  20: "h:mm",
  21: "h:mm:ss",
  22: "yyyy-mm-dd h:mm",
  37: "#,##0 ;(#,##0)",
  38: "#,##0 ;(#,##0)",
  39: "#,##0.00;(#,##0.00)",
  40: "#,##0.00;(#,##0.00)",
  45: "mm:ss",
  46: "[h]:mm:ss",
  47: "mm:ss.0",
  48: "##0.0E+0",
};

/** Replaces each formatted number with the text that the sheet displays. Returns the sheets' names, in order. */
export function prepareSheets(office: OfficePackage): string[] {
  const workbook = office.read(WORKBOOK);
  const patterns = patternsByStyle(office.read("xl/styles.xml"));
  const dateShift = /date1904="(1|true)"/.test(workbook) ? DAYS_FROM_1900_TO_1904 : 0;
  let uncalculated = 0;

  const display = (cell: string, prefix: string, attributes = "", content = ""): string => {
    const asText = (text: string): string => {
      const escaped = text.trim().replaceAll("&", "&amp;").replaceAll("<", "&lt;");
      const inline = `<${prefix}is><${prefix}t>${escaped}</${prefix}t></${prefix}is>`;
      return `<${prefix}c${attributes.replace(/ t="\w+"/, "")} t="inlineStr">${inline}</${prefix}c>`;
    };
    if (/ t="(?!n")/.test(attributes)) return cell;
    const value = /<(?:\w+:)?v>([^<]+)/.exec(content)?.[1];
    if (value === undefined) {
      const formula = /<(?:\w+:)?f\b[^>]*>([^<]+)/.exec(content)?.[1];
      if (formula) uncalculated++;
      return formula ? asText("=").replace(">=<", () => `>=${formula}<`) : cell;
    }
    const pattern = patterns[Number(/ s="(\d+)"/.exec(attributes)?.[1] ?? 0)];
    if (!pattern) return cell;
    try {
      const isDate = dateShift > 0 && isDateFormat(pattern) && !/\[[hms]+\]/i.test(pattern);
      return asText(format(pattern, Number(value) + (isDate ? dateShift : 0), { nbsp: false }));
    } catch {
      // A pattern that cannot be read leaves the plain value.
      return cell;
    }
  };
  for (const name of office.names(/^xl\/worksheets\/[^/]+\.xml$/))
    office.write(name, office.read(name).replace(CELL, display));

  const sheets = findElements(workbook, "sheet").map(({ attribs }) => attribs);
  const hidden = sheets.filter(({ state }) => /hidden/i.test(state ?? "")).map(({ name }) => name);
  const charts = office.names(/^xl\/charts\/chart[^/]*\.xml$/).length;
  if (uncalculated > 0)
    office.notes.push(`Shown as written, having no saved result: ${plural(uncalculated, "formula")}.`);
  if (hidden.length > 0) office.notes.push(`Hidden in the workbook: ${hidden.join(", ")}.`);
  if (charts > 0) office.notes.push(`Left out: ${plural(charts, "chart")}.`);
  if (office.names(/^xl\/comments/).length > 0) office.notes.push("Left out: comments on cells.");
  return sheets.map(({ name = "" }) => name);
}

function patternsByStyle(styles: string): (string | undefined)[] {
  const entries = (list: string): Record<string, string>[] =>
    findElements(styles, list)
      .flatMap(childElements)
      .map(({ attribs }) => attribs);
  const custom = new Map(entries("numFmts").map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  return entries("cellXfs").map(({ numFmtId = "0" }) => custom.get(numFmtId) ?? BUILT_IN[numFmtId]);
}

/** One part for each sheet. The engine leaves out empty sheets, and the heading of an only one. */
export function splitSheets(markdown: string, names: readonly string[]): string[] {
  const sections = markdown.split(/^(?=## )/m);
  const bare = (title = ""): string => title.replace(/^## |[\\\s]/g, "");
  const byName = new Map(sections.map((section) => [bare(section.split("\n", 1)[0]), section]));
  if (names.length === 1 && !markdown.startsWith("## ")) return [`## ${names[0]}\n\n${markdown}`];
  const parts = names.map((name) => byName.get(bare(name)));
  if (markdown.trim() && parts.filter(Boolean).length < sections.length) return sections;
  return parts.map((part, index) => part ?? `## ${names[index]}\n\n(empty)`);
}
