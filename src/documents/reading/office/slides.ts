import { replaceEquations } from "./equations.ts";
import type { OfficePackage } from "./package.ts";

const PRESENTATION = "ppt/presentation.xml";
const RELATIONSHIPS = "ppt/_rels/presentation.xml.rels";
const SLIDE_TYPE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide";
const BREAK = "RIGSLIDEBREAK";
const BREAK_SLIDE = `<p:sld xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"
  xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><p:cSld><p:spTree><p:sp><p:txBody>
  <a:p><a:r><a:t>${BREAK}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>`;

/** The engine does not say where a slide ends, so a marker slide goes before each. Equations are kept as TeX. */
export function prepareSlides(office: OfficePackage): void {
  for (const name of office.names(/^ppt\/slides\/[^/]+\.xml$/))
    office.write(name, withEquations(office.read(name), office));
  const links: string[] = [];
  const presentation = office.read(PRESENTATION).replace(/<p:sldId [^>]*?(\w+):id=/g, (entry, prefix: string) => {
    const id = `rigBreak${links.length}`;
    office.write(`ppt/slides/${id}.xml`, BREAK_SLIDE);
    links.push(`<Relationship Id="${id}" Type="${SLIDE_TYPE}" Target="slides/${id}.xml"/>`);
    return `<p:sldId id="${2e9 + links.length}" ${prefix}:id="${id}"/>${entry}`;
  });
  office.write(PRESENTATION, presentation);
  office.write(RELATIONSHIPS, office.read(RELATIONSHIPS).replace("</Relationships>", `${links.join("")}$&`));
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
