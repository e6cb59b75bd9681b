// Rewrites Word's runs so that their text says what is printed.

import { fromSymbolFont, isSymbolFont } from "../symbols.ts";
import { closing, type Mark, marked, opening } from "./marks.ts";
import { escapeXml, unescapeXml } from "./package.ts";
import { isOn, valueIn } from "./word-styles.ts";

const INNERMOST_RUN = /<w:r(?:\s[^>]*)?(?<!\/)>(?:(?!<w:r[\s>]).)*?<\/w:r>/gs;
const TEXT = /<w:t(?:\s[^>]*)?(?<!\/)>([^<]*)<\/w:t>/g;
const SCRIPTS: Record<string, Mark> = { superscript: "sup", subscript: "sub" };
/** Half-points by which text must be moved to count as raised or lowered. */
const SMALLEST_SHIFT = 5;

const text = (content: string): string => `<w:t xml:space="preserve">${content}</w:t>`;
export const run = (content: string): string => `<w:r>${text(content)}</w:r>`;

export function withEachText(xml: string, change: (content: string) => string): string {
  return xml.replace(TEXT, (_all, content: string) => text(change(content)));
}

export function withPrintedText(xml: string, styles: ReadonlyMap<string | undefined, string>): string {
  return xml.replace(INNERMOST_RUN, (source) => {
    const own = /<w:rPr>.*?<\/w:rPr>/s.exec(source)?.[0] ?? "";
    const properties = own && own + (styles.get(valueIn(own, "rStyle")) ?? "");
    const font = (properties && valueIn(properties, "rFonts", "ascii")) || "";
    const printed = source
      .replace(TEXT, (all, content: string) => (isSymbolFont(font) ? symbols(unescapeXml(content), font) : all))
      .replace(/<w:noBreakHyphen\s*\/>/g, text("-"))
      .replace(/<w:ptab\b[^>]*\/>/g, "<w:tab/>")
      .replace(/<w:sym\b[^>]*>(?:<\/w:sym>)?/g, signOf)
      .replace(/<w16se:symEx\b[^>]*char="(\w{1,5})"[^>]*>/g, (_all, code: string) => text(`&#x${code};`));
    const marks = properties ? marksOf(properties) : [];
    const wrap = (content: string): string => marks.reduce((inner, mark) => marked(inner, mark), content);
    const shown = marks.length > 0 ? withEachText(printed, wrap) : printed;
    return shown.replace(/<w:vanish\b[^>]*\/>/, "").replace("<w:dstrike", "<w:strike");
  });
}

function symbols(stored: string, font: string): string {
  return text(escapeXml(fromSymbolFont(stored, font)));
}

function signOf(tag: string): string {
  const font = valueIn(tag, "sym", "font") ?? "";
  const stored = String.fromCharCode(Number.parseInt(valueIn(tag, "sym", "char") ?? "", 16) || 0xfffd);
  return isSymbolFont(font) || /\p{Co}/u.test(stored) ? symbols(stored, font) : text(escapeXml(stored));
}

function marksOf(properties: string): Mark[] {
  const shift = Number(valueIn(properties, "position") ?? 0);
  const moved = Math.abs(shift) < SMALLEST_SHIFT || Number.isNaN(shift) ? undefined : shift > 0 ? "sup" : "sub";
  const script = SCRIPTS[valueIn(properties, "vertAlign") ?? ""] ?? moved;
  const marks: Mark[] = script ? [script] : [];
  return isOn(properties, "vanish") ? [...marks, "hidden"] : marks;
}

/** A cell that is merged into the one above may still hold text, which Word does not show. */
export function withCoveredCells(xml: string): string {
  const covered = /<w:vMerge(?: w:val="continue")?\s*\/>((?:(?!<\/?w:tc[\s>]).)*<\/w:tc>)/gs;
  return xml.replace(covered, (all, cell: string) => {
    const shown = cell.replace(TEXT, (run, content: string) =>
      content.trim() ? text(marked(content, "hidden")) : run,
    );
    return shown === cell ? all : shown;
  });
}

/** The older form controls keep their state in the field, and have no text. */
export function withFormValues(xml: string): string {
  const field = /<w:r(?:\s[^>]*)?>(?:(?!<w:r[\s>]).)*?<w:ffData>(.*?)<\/w:ffData>/gs;
  if (!xml.includes("<w:ffData>")) return xml;
  return xml.replace(field, (all, data: string) => {
    if (data.includes("<w:checkBox")) {
      const isTicked = isOn(data, data.includes("<w:checked") ? "checked" : "default");
      return run(isTicked ? "☒" : "☐") + all;
    }
    const chosen = Number(valueIn(data, "result") ?? valueIn(data, "default") ?? 0);
    const entry = data.match(/<w:listEntry\b[^>]*>/g)?.[chosen];
    return entry ? run(valueIn(entry, "listEntry") ?? "") + all : all;
  });
}

/** The engine would accept every pending change. An empty element marks a paragraph's end or a row, and has no text. */
export function withTrackedChanges(xml: string): string {
  const markOf = (name: string): Mark => (/^(ins|moveTo)$/.test(name) ? "inserted" : "deleted");
  return xml
    .replace(/<w:(ins|del|moveFrom|moveTo)\s[^>]*\/>/g, "")
    .replace(/<w:(ins|del|moveFrom|moveTo)(?:\s[^>]*)?>/g, (_all, name: string) => run(opening(markOf(name))))
    .replace(/<\/w:(ins|del|moveFrom|moveTo)>/g, (_all, name: string) => run(closing(markOf(name))));
}
