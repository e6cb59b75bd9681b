// Short facts beside the main content, such as a price or a warning, which extraction leaves out.
import { clip } from "../../kit/output/text.ts";
import { BLOCKS, childNodes, type DomElement, isElement, labelOf, squeeze, walk } from "./dom.ts";
import type { Scale } from "./weigh.ts";

const MAX_FACT_CHARS = 300;
const MAX_BOX_CHARS = 1500;
const MAX_CANDIDATES = 300;
const MAX_NOTE_CHARS = 700;
const PRICE = /\p{Sc} ?\d|\d ?(\p{Sc}|(USD|EUR|GBP|CHF|kr)\b)/u;
const MEASURE = /\d ?(%|°|(mg|kg|g|ml|l|mm|cm|km|m|lbs?|oz|kcal|W|V|mAh|[KMGT]i?B|min(utes)?|hours?|servings?)\b)/;
const STOCK = /\b(sold out|(in|out of) stock|discontinued|back-?ordered|no longer available)\b/i;
const BOX_LABEL =
  /(^|[\s-])(price|stock|availability|infobox|facts?|specs?|callout|admonition|warning|deprecat\w+)([\s-]|$)/;
const NO_FACTS =
  /(^|[\s-])(comments?|cookies?|consent|newsletter|subscri\w+|advert\w*|ads?|share|social|related|footer)([\s-]|$)/;

interface Fact {
  text: string;
  /** Lower comes first. */
  rank: number;
}

/** From the whole page, before extraction takes it apart. */
export function findFacts(body: DomElement, weigh: Scale): Fact[] {
  const facts: Fact[] = [];
  walk(body, (element) => {
    const { text: length, linked } = weigh(element);
    if (length === 0 || facts.length >= MAX_CANDIDATES || isFurniture(element)) return false;
    const isBoxed = length <= MAX_BOX_CHARS && isBox(element);
    const isLine = length <= MAX_FACT_CHARS && BLOCKS.has(element.localName) && holdsOneLine(element);
    if ((!isBoxed && !isLine) || linked > length / 2) return true;
    const text = squeeze(spaced(element));
    const rank = [PRICE.test(text), isBoxed, STOCK.test(text), MEASURE.test(text)].indexOf(true);
    if (rank >= 0) facts.push({ text, rank });
    return false;
  });
  return facts;
}

/** Quotes those that `kept` lacks, as far as there is room, and counts the rest. */
export function describeLostFacts(facts: Fact[], kept: DomElement): string {
  const present = facts.length > 0 ? kept.textContent.replace(/\s+/g, "") : "";
  const lost = facts.filter(({ text }) => !holds(present, text.replace(/ |~~/g, "")));
  const texts = [...new Set(lost.sort((a, b) => a.rank - b.rank).map(({ text }) => clip(text, MAX_FACT_CHARS)))];
  let room = MAX_NOTE_CHARS;
  const shown = texts.filter((text) => {
    room -= text.length;
    return room >= 0;
  });
  if (shown.length === 0) return "";
  const more = texts.length > shown.length ? `, and ${texts.length - shown.length} more` : "";
  const quoted = shown.map((text) => JSON.stringify(text)).join(", ");
  return `Beside the main content, the page says ${quoted}${more}. Use full for the whole page.`;
}

/** `$199` does not hold `$19`, nor `12kg` `2kg`. */
function holds(text: string, fact: string): boolean {
  const areJoined = (left = "", right = ""): boolean => /\d\d/.test(left + right);
  for (let at = text.indexOf(fact); at >= 0; at = text.indexOf(fact, at + 1)) {
    if (!areJoined(text[at - 1], fact[0]) && !areJoined(fact.at(-1), text[at + fact.length])) return true;
  }
  return false;
}

function isFurniture(element: DomElement): boolean {
  const { localName } = element;
  if (/^(nav|footer|dialog|pre)$/.test(localName)) return true;
  return (
    localName !== "article" && localName !== "main" && NO_FACTS.test(labelOf(element)) && !element.querySelector("h1")
  );
}

function isBox(element: DomElement): boolean {
  const role = element.getAttribute("role") ?? "";
  if (/^(aside|dl)$/.test(element.localName) || /^(complementary|note|alert|status)$/.test(role)) return true;
  return element.getAttribute("itemprop") === "offers" || BOX_LABEL.test(labelOf(element));
}

/** A table's row counts as one, so that a figure keeps its label. */
function holdsOneLine(element: DomElement): boolean {
  return element.localName === "tr" || !element.children.some(({ localName }) => BLOCKS.has(localName));
}

/** Cells and paragraphs must not run together. */
function spaced(element: DomElement): string {
  const parts = [...childNodes(element)].map((node) => {
    if (!isElement(node)) return node.textContent;
    if (/^(s|del|strike)$/.test(node.localName)) return ` ~~${spaced(node)}~~ `;
    const isApart = BLOCKS.has(node.localName) || /^(br|sup)$/.test(node.localName);
    return isApart ? ` ${spaced(node)} ` : spaced(node);
  });
  return parts.join("");
}
