// Compares Markdown with the paragraphs and table rows in the XML of a Word, PowerPoint, OpenDocument or EPUB file.
import { all, type Document, type Element, isInside, partsOf } from "./package-xml.ts";
import { holdsInOrder, missingWords, phraseOf, visibleText, wordsOf } from "./words.ts";

const TEXT_PARTS =
  /^word\/(document\d*|footnotes|endnotes|comments|header\d*|footer\d*|diagrams\/data\d*)\.xml$|^ppt\/(slides|notesSlides|comments|diagrams)\/(?!drawing)[^/]+\.xml$|^content\.xml$|\.x?html$/;
const PARAGRAPH = /^(p|h|h\d|li|td|div)$/;
/** Instructions, properties, equations, and the second copy that is kept for older programs. */
const NOT_TEXT =
  /^(Fallback|instrText|delInstrText|\w+Pr|oMath|posOffset|align|pct\w+|fld|creator|date|note-citation|binary-data|title|desc|rt|head|nav|page-number)$/;
const SPACE = /^(tab|ptab|br|cr|noBreakHyphen|s|line-break|sym|footnoteReference|endnoteReference)$/;
const TEXT_NODE = 3;
const SYMBOL_LETTERS = "αβχδεφγηιϕκλμνοπθρστυϖωξψζ";

export function compareProse(path: string, markdown: string): string[] {
  const parts = partsOf(path, TEXT_PARTS);
  const raisedStyles = new Set(
    [...parts, ...partsOf(path, /^word\/styles\.xml$/)]
      .flatMap((part) => all(part, "style"))
      .filter((style) => /vertAlign [^>]*"su|text-position="(?!0)/.test(style.outerHTML))
      .map((style) => style.getAttribute("w:styleId") ?? style.getAttribute("style:name")),
  );
  const textOf = (element: Element): string => ownText(element, raisedStyles);
  const paragraphsIn = (root: Document | Element): string[] =>
    [...root.querySelectorAll("*")]
      .filter((element) => PARAGRAPH.test(element.localName) && !isInside(element, NOT_TEXT))
      .map(textOf);

  const shown = visibleText(markdown);
  const lines = shown.split("\n").map(phraseOf);
  const page = lines.join("");
  const paragraphs = parts.flatMap(paragraphsIn);
  // Sections repeat a header, which need be shown only once.
  const wanted = wordsOf([...new Set(paragraphs)].join(" "));
  const lost = missingWords(wanted, wordsOf(shown)).filter((word) => /\d/.test(word) || !page.includes(word));
  const broken = paragraphs.filter((text) => !holdsInOrder(page, wordsOf(text).map(phraseOf)));
  const rows = parts
    .flatMap((part) => [...all(part, "tr"), ...all(part, "table-row")])
    .map((row) => paragraphsIn(row).filter((text) => phraseOf(text)))
    .filter((cells) => cells.length > 1);
  const split = rows.filter((cells) => {
    const words = wordsOf(cells.join(" ")).map(phraseOf);
    return !lines.some((line) => holdsInOrder(line, words));
  });
  const insertions = parts.flatMap((part) => all(part, "ins")).filter((change) => change.prefix === "w");
  const isUnmarked = insertions.some((change) => change.textContent?.trim()) && !markdown.includes("{++");
  const hasLostFormula = partsOf(path, /^Object[^/]*\/content\.xml$/).some(
    (part) => part.documentElement.localName === "math" && !markdown.includes("$"),
  );
  return [
    ...lost.map((word) => `lost "${word}"`),
    ...broken.map((text) => `changed "${text}"`),
    ...split.map((cells) => `split the row "${cells.join(" | ")}"`),
    ...(isUnmarked ? ["read a pending insertion as accepted"] : []),
    ...(hasLostFormula ? ["lost a formula"] : []),
  ];
}

/** A paragraph's text, without the paragraphs inside it. Raised and lowered text stands apart. */
function ownText(element: Element, raisedStyles: ReadonlySet<string | null>): string {
  const pieces = [...element.childNodes].map((child) => {
    if (child.nodeType === TEXT_NODE) return child.textContent;
    if (!child.localName || NOT_TEXT.test(child.localName)) return "";
    if (PARAGRAPH.test(child.localName) || SPACE.test(child.localName)) return " ";
    const properties = [...child.children].find(({ localName }) => localName === "rPr")?.outerHTML ?? "";
    const style = child.getAttribute("text:style-name") ?? /rStyle [^>]*val="([^"]*)/.exec(properties)?.[1] ?? "";
    const text = ownText(child, raisedStyles);
    if (/w:ascii="Symbol"/.test(properties))
      return text.replace(/[a-z]/g, (letter) => SYMBOL_LETTERS.charAt(letter.charCodeAt(0) - 97));
    const standsApart = /^(su[bp]|ins|del|moveFrom|moveTo)$/.test(child.localName) || raisedStyles.has(style);
    return standsApart || /vertAlign [^>]*"su|baseline="-?[1-9]/.test(properties) ? ` ${text} ` : text;
  });
  return pieces.join("");
}

/** Each numbered line of LibreOffice's plain text must start with the same number in ours. */
export function compareNumbering(plainText: string, markdown: string): string[] {
  const page = phraseOf(visibleText(markdown));
  const numbered = plainText.match(/^ *\d+(\.\d+)*[.)]? \p{L}+/gmu) ?? [];
  return numbered.filter((start) => !page.includes(phraseOf(start))).map((start) => `misnumbered "${start.trim()}"`);
}
