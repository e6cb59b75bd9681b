// Reads the cells of one worksheet. Only cells that hold something cost anything, wherever they are.
import { Parser } from "htmlparser2";
import { inScript, type Script } from "../scripts.ts";
import { fromSymbolFont, isSymbolFont } from "../symbols.ts";
import { isSet } from "./cell-formats.ts";
import type { Margin } from "./sheet-margins.ts";

const MARGIN = /^(odd|even|first)(Header|Footer)$/;

type Attributes = Record<string, string>;

/** Text by row and then by column, both counted from 1. */
export type Grid = Map<number, Map<number, string>>;

export interface Sheet {
  grid: Grid;
  links: Attributes[];
  hiddenRows: number[];
  hiddenColumns: [first: number, last: number][];
  /** Formulas with no saved result. */
  uncalculated: number;
  margins: Margin[];
}

export interface CellSources {
  strings: readonly string[];
  display(stored: string, style: number): string;
  markFont(text: string, style: number): string;
}

export function addressOf(reference: string): { row: number; column: number } {
  const [, letters = "", row = ""] = /^\$?([A-Z]{1,3})\$?(\d*)/.exec(reference.toUpperCase()) ?? [];
  return { row: Number(row), column: [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) };
}

export function columnName(column: number): string {
  return column > 0 ? columnName(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26)) : "";
}

export function putCell(grid: Grid, row: number, column: number, text: string): void {
  grid.set(row, (grid.get(row) ?? new Map()).set(column, text));
}

/** Streams XML. `close` gets the text of a value, a formula or a whole rich string. */
function scan(
  xml: string,
  open: (name: string, attributes: Attributes) => void,
  close: (name: string, text: string) => void,
): void {
  const local = (name: string): string => name.slice(name.indexOf(":") + 1);
  let text = "";
  let rich = "";
  let isPhonetic = false;
  let script: Script | undefined;
  let font = "";
  let isStruck = false;
  const parser = new Parser(
    {
      onopentag(tag, attributes) {
        const name = local(tag);
        text = "";
        if (name === "si" || name === "is") rich = "";
        if (name === "rPh") isPhonetic = true;
        if (name === "rFont") font = attributes.val ?? "";
        if (name === "strike") isStruck = isSet(attributes);
        if (name === "vertAlign" && attributes.val !== "baseline")
          script = attributes.val === "subscript" ? "sub" : "sup";
        open(name, attributes);
      },
      ontext(piece) {
        text += piece;
      },
      onclosetag(tag) {
        const name = local(tag);
        if (name === "t" && !isPhonetic) {
          const printed = isSymbolFont(font) ? fromSymbolFont(text, font) : withControls(text);
          const placed = script ? inScript(printed, script) : printed;
          rich += isStruck && placed.trim() ? `~~${placed}~~` : placed;
        }
        if (name === "rPh") isPhonetic = false;
        if (name === "r") [script, font, isStruck] = [undefined, "", false];
        close(name, name === "si" || name === "is" ? rich : text);
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
}

/** Characters that XML forbids are stored as `_x000D_`. */
function withControls(text: string): string {
  const decoded = text.replace(/_x([\dA-F]{4})_/gi, (_all, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
  return decoded.replace(/\r\n?/g, "\n");
}

export function sharedStringsIn(xml: string): string[] {
  const strings: string[] = [];
  scan(
    xml,
    () => {},
    (name, text) => name === "si" && strings.push(text),
  );
  return strings;
}

export function readSheet(xml: string, sources: CellSources): Sheet {
  const sheet: Sheet = { grid: new Map(), links: [], hiddenRows: [], hiddenColumns: [], uncalculated: 0, margins: [] };
  let [row, column] = [0, 0];
  let cell: Attributes = {};
  let value: string | undefined;
  let formula: string | undefined;
  const open = (name: string, attributes: Attributes): void => {
    const isHidden = attributes.hidden === "1" || attributes.hidden === "true";
    if (name === "row") [row, column] = [Number(attributes.r) || row + 1, 0];
    if (name === "row" && isHidden) sheet.hiddenRows.push(row);
    if (name === "col" && isHidden) sheet.hiddenColumns.push([Number(attributes.min), Number(attributes.max)]);
    if (name === "hyperlink") sheet.links.push(attributes);
    if (name !== "c") return;
    const address = addressOf(attributes.r ?? "");
    [row, column] = [address.row || row, address.column || column + 1];
    [cell, value, formula] = [attributes, undefined, undefined];
  };
  const close = (name: string, text: string): void => {
    if ((name === "v" && (text || cell.t === "str")) || name === "is") value = text;
    if (name === "f") formula = text;
    if (MARGIN.test(name))
      sheet.margins.push({ kind: name.endsWith("Header") ? "header" : "footer", written: withControls(text) });
    if (name !== "c") return;
    const isUncalculated = value === undefined && formula !== undefined;
    if (isUncalculated) sheet.uncalculated++;
    const content = isUncalculated ? `=${formula || "(shared formula)"}` : displayed(value, cell, sources).trim();
    const shown = sources.markFont(content, Number(cell.s ?? 0));
    const target = isUncalculated ? undefined : /^HYPERLINK\("([^"]+)"\s*,/i.exec(formula ?? "")?.[1];
    if (shown) putCell(sheet.grid, row, column, target ? `[${shown}](${target})` : shown);
  };
  scan(xml, open, close);
  return sheet;
}

function displayed(value: string | undefined, { t: type = "n", s: style }: Attributes, sources: CellSources): string {
  if (!value) return "";
  if (type === "n") return sources.display(value.trim(), Number(style ?? 0));
  if (type === "b") return value === "0" || value === "false" ? "FALSE" : "TRUE";
  if (type !== "s") return withControls(value);
  const text = sources.strings[Number(value)];
  if (text === undefined) throw new Error("a cell's text is missing from its table of strings");
  return text;
}
