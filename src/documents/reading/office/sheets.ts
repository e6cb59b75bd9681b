// Writes an Excel workbook as Markdown, from its XML.
import { pipeTable } from "../../../kit/output/markdown.ts";
import { oneLine, plural } from "../../../kit/output/text.ts";
import { describePages } from "../pages.ts";
import { fontMarker, numberFormatter } from "./cell-formats.ts";
import { withLostText } from "./lost-text.ts";
import { findElements, type OfficePackage, textIn } from "./package.ts";
import {
  addressOf,
  type CellSources,
  columnName,
  type Grid,
  putCell,
  readSheet,
  type Sheet,
  sharedStringsIn,
} from "./sheet-cells.ts";
import { writeMargins } from "./sheet-margins.ts";

/** More empty columns than this in a row are left out. */
const WIDEST_GAP = 20;
/** A table with more places than this, nearly all empty, is written as a list. */
const LARGEST_SPARSE_TABLE = 100_000;
const PLACES_PER_VALUE = 20;

/** A function for each sheet, in order, so that only the chosen ones are read. */
export function sheetsOf(office: OfficePackage): (() => string)[] {
  const main = office.related("", "officeDocument")[0] ?? "xl/workbook.xml";
  const workbook = office.read(main);
  const part = (type: string): string => office.read(office.related(main, type)[0] ?? `xl/${type}.xml`);
  const sources: CellSources = {
    strings: sharedStringsIn(part("sharedStrings")),
    display: numberFormatter(part("styles"), /date1904=["'](1|true)/.test(workbook)),
    markFont: fontMarker(part("styles")),
  };
  const sheets = findElements(workbook, "sheet").map(({ attribs }) => attribs);
  if (sheets.length === 0) throw new Error("it lists no sheets");
  const hidden = sheets.filter(({ state }) => /hidden/i.test(state ?? "")).map(({ name }) => name);
  const charts = office.names(/^xl\/charts\/chart[^/]*\.xml$/).length;
  if (hidden.length > 0) office.notes.push(`Hidden in the workbook: ${hidden.join(", ")}.`);
  if (charts > 0) office.notes.push(`Left out: ${plural(charts, "chart")}.`);
  const parts = office.links(main);
  return sheets.map((attributes, index) => () => {
    const { name = "" } = attributes;
    const path = parts.get(linkIdOf(attributes))?.target ?? `xl/worksheets/sheet${index + 1}.xml`;
    return `## ${name}\n\n${writeSheet(office, { name, path }, sources)}`;
  });
}

function linkIdOf(attributes: Record<string, string>): string {
  return Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1] ?? "";
}

function writeSheet(
  office: OfficePackage,
  { name, path }: { name: string; path: string },
  sources: CellSources,
): string {
  const xml = office.read(path);
  // A file that was cut short would otherwise read as a shorter sheet.
  if (!/<\/[\w:]*sheet>|<[\w:]*sheet\b[^>]*\/>/i.test(xml.slice(-2000)))
    throw new Error(`the sheet ${name} is missing or cut short`);
  const sheet = readSheet(xml, sources);
  addLinks(sheet, office.links(path));
  for (const { reference, text } of commentsOn(office, path)) {
    const { row, column } = addressOf(reference);
    putCell(sheet.grid, row, column, `${sheet.grid.get(row)?.get(column) ?? ""} {>>${oneLine(text)}<<}`);
  }
  const columns = [...new Set(sheet.grid.values().flatMap((cells) => cells.keys()))].sort((a, b) => a - b);
  const hiddenRows = describePages(sheet.hiddenRows.filter((row) => sheet.grid.has(row)));
  const hiddenColumns = columns.filter((column) =>
    sheet.hiddenColumns.some(([first, last]) => column >= first && column <= last),
  );
  const hidden = [
    hiddenRows && `rows ${hiddenRows}`,
    hiddenColumns.length > 0 && `columns ${hiddenColumns.map(columnName).join(", ")}`,
  ].filter(Boolean);
  if (hidden.length > 0) office.notes.push(`Hidden in ${name}, and shown here: ${hidden.join("; ").slice(0, 300)}.`);
  if (sheet.uncalculated > 0)
    office.notes.push(`Shown as written, having no saved result: ${plural(sheet.uncalculated, "formula")}.`);
  const textBoxes = office.related(path, "drawing").map((drawing) => office.read(drawing));
  const boxed = withLostText("", textBoxes.join("")).replace(/<!--.*-->/, "<!-- text boxes -->");
  return (writeGrid(sheet.grid, columns) + boxed + writeMargins(sheet.margins)).trim() || "(empty)";
}

function addLinks({ grid, links }: Sheet, targets: ReadonlyMap<string, { target: string }>): void {
  for (const link of links) {
    const { row, column } = addressOf(link.ref ?? "");
    const url = (targets.get(linkIdOf(link))?.target ?? "") + (link.location ? `#${link.location}` : "");
    const text = grid.get(row)?.get(column) ?? link.display ?? "";
    if (url && url !== text) putCell(grid, row, column, `[${text}](${url.replaceAll(" ", "%20")})`);
  }
}

/** A threaded comment is copied into an old-style one for older programs, so that one is read only when it is alone. */
function commentsOn(office: OfficePackage, path: string): { reference: string; text: string }[] {
  const read = (type: string, element: string): { reference: string; text: string }[] =>
    office
      .related(path, type)
      .flatMap((part) => findElements(office.read(part), element))
      .map((comment) => ({
        reference: comment.attribs.ref ?? "",
        text: findElements(comment, "text").map(textIn).join(""),
      }));
  const threaded = read("threadedComment", "threadedComment");
  const taken = new Set(threaded.map(({ reference }) => reference));
  return [...threaded, ...read("comments", "comment").filter(({ reference }) => !taken.has(reference))];
}

function writeGrid(grid: Grid, used: readonly number[]): string {
  const rows = [...grid].sort(([a], [b]) => a - b);
  if (rows.length === 0) return "";
  const columns = used.flatMap((column, index) => {
    const gap = column - (used[index - 1] ?? column - 1);
    return gap > WIDEST_GAP ? [column] : Array.from({ length: gap }, (_, step) => column - gap + 1 + step);
  });
  const values = rows.reduce((sum, [, cells]) => sum + cells.size, 0);
  if (rows.length * columns.length > Math.max(LARGEST_SPARSE_TABLE, values * PLACES_PER_VALUE)) {
    const entries = (row: number, cells: Map<number, string>): string[] =>
      [...cells].map(([column, text]) => `${columnName(column)}${row}: ${oneLine(text)}`);
    return rows.map(([row, cells]) => `- ${entries(row, cells).join(" | ")}`).join("\n");
  }
  const table = rows.map(([, cells]) => columns.map((column) => cells.get(column) ?? ""));
  const isUnbroken = columns.length === (used.at(-1) ?? 0) - (used[0] ?? 0) + 1;
  if (isUnbroken) return pipeTable(table);
  // With columns left out, only their names and the rows' numbers say where a cell is.
  return pipeTable([
    ["", ...columns.map(columnName)],
    ...table.map((cells, index) => [`${rows[index]?.[0]}`, ...cells]),
  ]);
}
