// Compares Markdown with the stored cells of a workbook. A number may be shown in any format that keeps its value.
import { all, type Element, isInside, partsOf } from "./package-xml.ts";
import { phraseOf, visibleText } from "./words.ts";

interface Cell {
  stored: string;
  isShownBy(text: string): boolean;
}

const DAY_MS = 86_400_000;
/** Plain, a percentage, thousands and millions. */
const SCALES = [1, 100, 1e-3, 1e-6];

export function compareSheets(path: string, markdown: string): string[] {
  const textOf = (element: Element): string =>
    all(element, "t")
      .filter((text) => !isInside(text, /^rPh$/))
      .map((text) => text.textContent?.replace(/_x[\dA-F]{4}_/g, " "))
      .join("");
  const strings = partsOf(path, /^xl\/sharedStrings\.xml$/i).flatMap((part) => all(part, "si").map(textOf));
  const is1904 = partsOf(path, /^xl\/workbook\.xml$/).some((part) =>
    /date1904="[1t]/.test(part.documentElement.outerHTML),
  );
  const cellOf = (cell: Element): Cell[] => {
    const type = cell.getAttribute("t") ?? "n";
    const value = all(cell, "v")[0]?.textContent ?? "";
    const stored = type === "s" && value ? (strings[Number(value)] ?? "") : type === "inlineStr" ? textOf(cell) : value;
    if (!phraseOf(stored)) return [];
    if (type === "n") return [{ stored, isShownBy: (text) => showsNumber(text, Number(stored), is1904) }];
    if (type === "e") return [{ stored, isShownBy: (text) => text.includes(stored) }];
    if (type === "b") return [{ stored, isShownBy: (text) => text.includes(stored === "0" ? "FALSE" : "TRUE") }];
    // A raised character is not marked in the stored text, so digits are compared without their ends.
    const bare = (text: string): string => phraseOf(text).replace(/[()]/g, "");
    const wanted = bare(stored);
    return [{ stored, isShownBy: (text) => bare(text).includes(wanted) }];
  };

  const lines = visibleText(markdown)
    .split("\n")
    .map((line) => line.split("|"));
  const sheets = partsOf(path, /^xl\/worksheets\/[^/]+\.xml$/);
  const rows = sheets.flatMap((sheet) => all(sheet, "row")).map((row) => all(row, "c").flatMap(cellOf));
  const wrong = rows.filter((cells) => !lines.some((line) => holdsCells(line, cells)));
  const page = phraseOf(visibleText(markdown));
  // A threaded comment's old-style copy is mostly a notice for older programs, so the thread itself is compared.
  const comments = partsOf(path, /^xl\/(comments|threadedComments\/)[^/]*\.xml$/)
    .flatMap((part) => [
      ...all(part, "comment").map(textOf),
      ...all(part, "threadedComment").map((thread) => thread.textContent),
    ])
    .filter((text) => !text.startsWith("[Threaded comment]"));
  const links = partsOf(path, /^xl\/worksheets\/_rels\//)
    .flatMap((part) => all(part, "Relationship"))
    .filter((link) => link.getAttribute("Type")?.endsWith("/hyperlink"))
    .map((link) => link.getAttribute("Target") ?? "");
  return [
    ...wrong.map((cells) => `changed the row "${cells.map(({ stored }) => stored).join(" | ")}"`),
    ...comments.filter((text) => !page.includes(phraseOf(text))).map((text) => `lost the comment "${text}"`),
    ...links.filter((link) => !phraseOf(markdown).includes(phraseOf(link))).map((link) => `lost the link ${link}`),
  ];
}

function holdsCells(line: readonly string[], cells: readonly Cell[]): boolean {
  let at = -1;
  return cells.every((cell) => {
    at = line.findIndex((text, index) => index > at && cell.isShownBy(text));
    return at >= 0;
  });
}

function showsNumber(text: string, value: number, is1904: boolean): boolean {
  const [, digits, decimals = "", exponent = "0"] = /(\d[\d,]*|(?=\.\d))(?:\.(\d+))?(?:e([-+]?\d+))?/i.exec(text) ?? [];
  // Accounting formats show zero as a dash.
  if (digits === undefined) return Math.abs(value) < 0.5 && /[-–—]/.test(text);
  const shown = Number(`0${digits.replaceAll(",", "")}.${decimals}e${exponent}`);
  const tolerance = 0.5001 * 10 ** (Number(exponent) - decimals.length) + shown * 1e-14;
  const hasSign = value >= 0 || shown === 0 || /[-−–(]/.test(text);
  const scales = SCALES.filter((scale) => (scale === 100) === text.includes("%") && (scale >= 1 || shown > 0));
  if (hasSign && scales.some((scale) => Math.abs(Math.abs(value) * scale - shown) <= tolerance)) return true;
  return /\d[-/:.]\d|\p{L}{3}/u.test(text) && showsDate(text, value + (is1904 ? 1462 : 0), value);
}

function showsDate(text: string, serial: number, days: number): boolean {
  const date = new Date(Date.UTC(1899, 11, 30) + Math.round((serial * DAY_MS) / 1000) * 1000);
  const [year, hour] = [date.getUTCFullYear(), date.getUTCHours()];
  const day = [year, year % 100, date.getUTCMonth() + 1, date.getUTCDate()];
  const time = [hour, hour % 12 || 12, Math.floor(days * 24), date.getUTCMinutes(), date.getUTCSeconds()];
  const numbers = text.replace(/(?<=:\d\d)\.\d+/, "").match(/\d+/g) ?? [];
  return numbers.every((number) => [...day, ...time].includes(Number(number)));
}
