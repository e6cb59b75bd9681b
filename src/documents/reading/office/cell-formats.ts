// What a cell's style makes of its stored value.
import { format, isDateFormat } from "numfmt";
import { isSymbolFont } from "../symbols.ts";
import { childElements, findElements, localName } from "./package.ts";

const DAYS_FROM_1900_TO_1904 = 1462;
/** Excel keeps 15 digits, and the rest is binary noise. */
const DIGITS = 15;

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

/** Formats that follow the reader's locale: currencies, whose sign is not stored, and East Asian dates and times. */
function localPattern(id: number): string | undefined {
  if ([5, 6, 41, 42].includes(id)) return BUILT_IN[37];
  if ([7, 8, 43, 44].includes(id)) return BUILT_IN[39];
  if (id === 32 || id === 33) return BUILT_IN[21];
  return (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? BUILT_IN[14] : undefined;
}

export function numberFormatter(styles: string, is1904: boolean): (stored: string, style: number) => string {
  const entries = (list: string): Record<string, string>[] => entriesOf(styles, list).map(({ attribs }) => attribs);
  const custom = new Map(entries("numFmts").map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  const patterns = entries("cellXfs").map(
    ({ numFmtId = "0" }) => custom.get(numFmtId) ?? BUILT_IN[numFmtId] ?? localPattern(Number(numFmtId)),
  );
  return (stored, style) => {
    const value = Number(stored);
    if (!Number.isFinite(value)) return stored;
    const plain = /^-?\d+$/.test(stored) ? stored : String(Number(value.toPrecision(DIGITS)));
    const pattern = patterns[style];
    if (!pattern || /^(general|@)$/i.test(pattern)) return plain;
    try {
      const isShifted = is1904 && isDateFormat(pattern) && !/\[[hms]+\]/i.test(pattern);
      const shown = format(pattern, value + (isShifted ? DAYS_FROM_1900_TO_1904 : 0), { nbsp: false }).trim();
      if (/^#+$/.test(shown)) return plain;
      // A format may hide a value, or show a negative one only by its colour.
      if (!shown) return value === 0 ? "" : `[hidden: ${plain}]`;
      return value < 0 && /[1-9]/.test(shown) && !showsSign(shown, format(pattern, -value)) ? `-${shown}` : shown;
    } catch {
      // A pattern that cannot be read leaves the plain value.
      return plain;
    }
  };
}

/** By a sign, or by a word such as CR that the positive value lacks. */
function showsSign(negative: string, positive: string): boolean {
  const letters = (text: string): string => text.replace(/\P{L}/gu, "");
  return /[-−–(▲△▼]/.test(negative) || letters(negative) !== letters(positive);
}

/** Adds what a cell's font says: that the cell is struck out, or that its letters are printed as other signs. */
export function fontMarker(styles: string): (text: string, style: number) => string {
  const fonts = entriesOf(styles, "fonts").map((font) => {
    const settingOf = (name: string): Record<string, string> | undefined =>
      childElements(font).find((child) => localName(child) === name)?.attribs;
    return { name: settingOf("name")?.val ?? "", isStruck: isSet(settingOf("strike")) };
  });
  const byStyle = entriesOf(styles, "cellXfs").map(({ attribs }) => fonts[Number(attribs.fontId)]);
  return (text, style) => {
    const font = byStyle[style];
    if (!font || !text) return text;
    const named = isSymbolFont(font.name) && /[a-z]/i.test(text) ? `${text} [printed in ${font.name}]` : text;
    return font.isStruck && !text.includes("~~") ? `~~${named}~~` : named;
  };
}

/** For the attributes of a switch such as `<strike/>`. */
export function isSet(attributes: Record<string, string> | undefined): boolean {
  return attributes !== undefined && !/^(0|false)$/.test(attributes.val ?? "");
}

function entriesOf(styles: string, list: string): ReturnType<typeof childElements> {
  return findElements(styles, list).flatMap(childElements);
}
