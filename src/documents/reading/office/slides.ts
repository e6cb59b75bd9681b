import { oneLine } from "../../../kit/output/text.ts";
import { describePages } from "../pages.ts";
import { fromSymbolFont, isSymbolFont } from "../symbols.ts";
import { replaceEquations } from "./equations.ts";
import { withLostText } from "./lost-text.ts";
import { marked } from "./marks.ts";
import { escapeXml, findElements, type OfficePackage, textIn, unescapeXml } from "./package.ts";

const PRESENTATION = "ppt/presentation.xml";
const RELATIONSHIPS = "ppt/_rels/presentation.xml.rels";
const SLIDE_TYPE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide";
const RUN = /<a:r>((?:(?!<\/a:r>).)*?)<a:t(?:\s[^>]*)?>([^<]*)<\/a:t>/gs;
export const BREAK = "RIGSLIDEBREAK";
const BREAK_SLIDE = `<p:sld xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"
  xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><p:cSld><p:spTree><p:sp><p:txBody>
  <a:p><a:r><a:t>${BREAK}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>`;

/** The engine does not say where a slide ends, so a marker slide goes before each. Returns each slide's part. */
export function prepareSlides(office: OfficePackage): string[] {
  for (const name of office.names(/^ppt\/(slides|notesSlides)\/[^/]+\.xml$/))
    office.write(name, withPrintedText(withEquations(office.read(name), office)));
  const targets = office.links(PRESENTATION);
  const ids = [...office.read(PRESENTATION).matchAll(/<p:sldId [^>]*?\w+:id="([^"]*)"/g)];
  const slides = ids.map(([, id = ""]) => targets.get(id)?.target ?? "");
  const hidden = slides.flatMap((name, index) =>
    /<p:sld\b[^>]*\sshow="(0|false)"/.test(office.read(name)) ? [index + 1] : [],
  );
  if (hidden.length > 0) office.notes.push(`Slides that are hidden in the show: ${describePages(hidden)}.`);
  const links: string[] = [];
  const presentation = office.read(PRESENTATION).replace(/<p:sldId [^>]*?(\w+):id=/g, (entry, prefix: string) => {
    const id = `rigBreak${links.length}`;
    office.write(`ppt/slides/${id}.xml`, BREAK_SLIDE);
    links.push(`<Relationship Id="${id}" Type="${SLIDE_TYPE}" Target="slides/${id}.xml"/>`);
    return `<p:sldId id="${2e9 + links.length}" ${prefix}:id="${id}"/>${entry}`;
  });
  office.write(PRESENTATION, presentation);
  office.write(RELATIONSHIPS, office.read(RELATIONSHIPS).replace("</Relationships>", `${links.join("")}$&`));
  return slides;
}

/** Adds a slide's comments to its Markdown, and any of its text that the engine dropped. */
export function completeSlide(markdown: string, name: string, office: OfficePackage): string {
  const read = (type: string): string[] => office.related(name, type).map((part) => office.read(part));
  const comments = read("comments")
    .flatMap((xml) => [...findElements(xml, "text"), ...findElements(xml, "txBody")])
    .map((comment) => marked(oneLine(findElements(comment, "p").map(textIn).join(" ") || textIn(comment)), "comment"));
  const xml = [office.read(name), ...read("notesSlide"), ...read("diagramData")].join("");
  return [withLostText(markdown, xml).trim(), ...comments].join("\n\n");
}

/** Keeps raised and lowered text apart, and turns symbol fonts into the signs that they print. */
function withPrintedText(xml: string): string {
  return xml.replace(RUN, (_all, properties: string, stored: string) => {
    const font = (slot: string): string => new RegExp(`<a:${slot} typeface="([^"]*)"`).exec(properties)?.[1] ?? "";
    const shift = Number.parseFloat(/\sbaseline="([^"]*)"/.exec(properties)?.[1] ?? "0");
    const plain = unescapeXml(stored);
    // The `sym` font applies only to the private characters.
    const signs = plain.replace(/[\uf020-\uf0ff]/g, (sign) =>
      fromSymbolFont(sign, font("sym") || font("latin") || "Unknown"),
    );
    const text = escapeXml(isSymbolFont(font("latin")) ? fromSymbolFont(plain, font("latin")) : signs);
    return `<a:r>${properties}<a:t>${shift ? marked(text, shift > 0 ? "sup" : "sub") : text}</a:t>`;
  });
}

/** A shape with an equation comes with a picture of itself, for readers that know no equations. */
function withEquations(xml: string, office: OfficePackage): string {
  return xml.replace(/<mc:AlternateContent[\s>].*?<\/mc:AlternateContent>/gs, (alternatives) => {
    const shape = /<mc:Choice[^>]*>(.*<m:oMath.*)<\/mc:Choice>/s.exec(alternatives)?.[1];
    if (!shape) return alternatives;
    return replaceEquations(shape, (tex) => `<a:r><a:t>${office.hold(tex)}</a:t></a:r>`).replace(
      /<\/?a14:m\b[^>]*>/g,
      "",
    );
  });
}

export function splitSlides(markdown: string): string[] {
  return markdown.split(new RegExp(`^.*${BREAK}.*$`, "m")).slice(1);
}
