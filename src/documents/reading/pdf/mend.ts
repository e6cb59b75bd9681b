import { joinSplitColumns, outsideCode, tidyTables } from "../tables.ts";
import { isSetApart, type Line } from "./lines.ts";
import { fenceListings } from "./listings.ts";
import { rowMender } from "./rows.ts";

const BROKEN_WORD = /(?<!\p{L})(\p{L}{2,})- (?!(?:and|or|to|und|oder)\b)(\p{Ll}{2,})/gu;

/** The document's words, by which a hyphen that belongs to a word is told from one that only broke a line. */
export function vocabularyOf(markdown: string): Set<string> {
  return new Set(
    markdown
      .replace(BROKEN_WORD, " ")
      .toLowerCase()
      .match(/\p{L}+(?:-\p{L}+)?/gu),
  );
}

/** Mends one page of the engine's Markdown from the fonts and positions of its text. */
export function mendPage(markdown: string, lines: readonly Line[], vocabulary: ReadonlySet<string>): string {
  const headings = bodySizeHeadings(lines);
  const mendProse = (text: string): string =>
    text
      .replace(/<\/?u>/g, "")
      .replace(/^- \*\* /gm, "- ")
      .replace(/^(?![#|]).+/gm, (paragraph) => promote(paragraph, headings))
      .replace(BROKEN_WORD, (_all, head: string, tail: string) => rejoin(head, tail, vocabulary))
      .replace(/\n{3,}/g, "\n\n");
  const mendRows = rowMender(lines);
  const mendTable = (rows: string[][]): string[][] => mendRows(joinSplitColumns(rows));
  return tidyTables(outsideCode(fenceListings(markdown, lines), mendProse), mendTable).trim();
}

function rejoin(head: string, tail: string, vocabulary: ReadonlySet<string>): string {
  const knows = (word: string): boolean => vocabulary.has(word.toLowerCase());
  const areWords = head.length > 3 && tail.length > 3 && knows(head) && knows(tail);
  return !knows(head + tail) && (knows(`${head}-${tail}`) || areWords) ? `${head}-${tail}` : head + tail;
}

/** Short lines that are wholly bold or italic, stand apart, and lead straight into ordinary text. */
function bodySizeHeadings(lines: readonly Line[]): Set<string> {
  const isStressed = (line: Line): boolean => line.items.every(({ isBold, isItalic }) => isBold || isItalic);
  const headings = lines.filter((line, index) => {
    const text = line.text.trim();
    if (!isStressed(line) || !/^[\p{Lu}\d].{2,70}[\p{L}\d)?]$/u.test(text) || /^(fig|table|listing)/i.test(text))
      return false;
    const below = lines.filter(
      ({ x, y }) => y < line.y - 1 && line.y - y < line.size * 3 && Math.abs(x - line.x) < line.size * 2.5,
    );
    const above = lines.slice(0, index).findLast(({ x }) => Math.abs(x - line.x) < line.size * 2.5);
    const [next] = below;
    const sharesLine = lines.some(
      (other) => other !== line && Math.abs(other.y - line.y) < 1 && Math.abs(other.x - line.x) < 150,
    );
    return next && !isStressed(next) && next.text.length > 30 && !sharesLine && isSetApart(line, above);
  });
  return new Set(headings.map(({ text }) => text.replace(/\s/g, "")));
}

function promote(paragraph: string, headings: ReadonlySet<string>): string {
  return paragraph
    .replace(/ ?(\*{1,3})([^*]+)\1 ?/g, (all, _mark, text: string) =>
      headings.has(text.replace(/\s/g, "")) ? `\n\n### ${text.trim()}\n\n` : all,
    )
    .replace(/^\n+|\n+$/g, "");
}
