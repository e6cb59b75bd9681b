// Writes into an OpenDocument file's text all that the engine would drop or get wrong.
import { oneLine, plural } from "../../../kit/output/text.ts";
import { fromSymbolFont, isSymbolFont } from "../symbols.ts";
import { closing, type Mark, marked, opening } from "./marks.ts";
import { escapeXml, findElements, type OfficePackage, textIn, unescapeXml } from "./package.ts";
import { BREAK } from "./slides.ts";

const CONTENT = "content.xml";
const BREAK_SHAPE = `<draw:frame><draw:text-box><text:p>${BREAK}</text:p></draw:text-box></draw:frame>`;

const attributeIn = (xml: string, name: string): string | undefined =>
  new RegExp(`\\s${name}="([^"]*)"`).exec(xml)?.[1];
const elements = (name: string): RegExp => new RegExp(`<(${name})(?=[\\s>])[^>]*(?<!/)>.*?</\\1>`, "gs");
const paragraphsIn = (xml: string): string =>
  escapeXml(oneLine(findElements(xml, "p").concat(findElements(xml, "h")).map(textIn).join(" ")));

/** Returns the XML whose text must come out. */
export function prepareOpenDocument(office: OfficePackage): string {
  if (office.read("META-INF/manifest.xml").includes("encryption-data"))
    throw Object.assign(new Error("encrypted"), { code: "encrypted" });
  const styles = office.read("styles.xml");
  const content = office.read(CONTENT);
  const body = withPrintedText(content, styles + content).replace("</office:text>", (end) => marginsOf(styles) + end);
  const xml = withObjects(withControls(withComments(withTrackedChanges(body))), office);
  office.write(CONTENT, xml.replace(/<draw:page(?=[\s/>])/g, `<draw:page>${BREAK_SHAPE}</draw:page>$&`));
  return xml;
}

function withPrintedText(xml: string, definitions: string): string {
  const own = new Map(
    definitions.match(elements("style:style"))?.map((style) => [attributeIn(style, "style:name"), style]),
  );
  const looks = new Map(
    [...own].map(([name, style]) => [
      name,
      lookOf(style + (own.get(attributeIn(style, "style:parent-style-name")) ?? "")),
    ]),
  );
  const open: { marks: Mark[]; font?: string }[] = [];
  return xml.replace(/<text:span\b[^>]*(?<!\/)>|<\/text:span>|(?<=>)[^<]+/g, (token) => {
    if (token.startsWith("</")) return (open.pop()?.marks ?? []).map(closing).reverse().join("") + token;
    if (token.startsWith("<")) {
      const { marks = [], font = open.at(-1)?.font } = looks.get(attributeIn(token, "text:style-name")) ?? {};
      open.push({ marks, font });
      return token + marks.map(opening).join("");
    }
    const font = open.at(-1)?.font;
    return font && isSymbolFont(font) ? escapeXml(fromSymbolFont(unescapeXml(token), font)) : token;
  });
}

function lookOf(style: string): { marks: Mark[]; font?: string } {
  const position = attributeIn(style, "style:text-position") ?? "0";
  const marks: Mark[] = /^(sub|-)/.test(position) ? ["sub"] : /^(super|[1-9])/.test(position) ? ["sup"] : [];
  if (attributeIn(style, "text:display") === "none") marks.push("hidden");
  // A font that is declared twice gets a number: Symbol1.
  return { marks, font: attributeIn(style, "style:font-name")?.replace(/(?<=[a-z]| \d)\d$/, "") };
}

function marginsOf(styles: string): string {
  const margins = (kind: "header" | "footer"): string[] => {
    const parts = withPrintedText(styles, styles).match(elements(`(?:style|loext):${kind}(?:-left|-first)?`)) ?? [];
    const contents = parts.filter(paragraphsIn).map((part) => part.replace(/^<[^>]*>|<[^>]*>$/g, ""));
    return [...new Set(contents)].map((content) => `<text:p>${opening(kind)}</text:p>${content}`);
  };
  return [...margins("header"), ...margins("footer")].join("");
}

/** Deleted text is kept in a list at the top, and the body only points to it. */
function withTrackedChanges(xml: string): string {
  const regions = new Map(
    xml.match(elements("text:changed-region"))?.map((region) => [attributeIn(region, "(?:text|xml):id"), region]),
  );
  return xml
    .replace(elements("text:tracked-changes"), "")
    .replace(/<text:change(-start|-end)?\s[^>]*\/>/g, (tag, end: string | undefined) => {
      const region = regions.get(attributeIn(tag, "text:change-id")) ?? "";
      if (!end) return marked(paragraphsIn(region.replace(elements("office:change-info"), "")), "deleted");
      const mark = region.includes("<text:insertion")
        ? "inserted"
        : region.includes("<text:deletion")
          ? "deleted"
          : undefined;
      return mark ? (end === "-start" ? opening : closing)(mark) : "";
    });
}

function withComments(xml: string): string {
  return xml.replace(elements("office(?:ooo)?:annotation"), (comment, name: string, at: number) => {
    const [author] = findElements(comment, "creator").map(textIn);
    const text = marked(`${author ? `${escapeXml(author)}: ` : ""}${paragraphsIn(comment)}`, "comment");
    const isInParagraph = name === "office:annotation" && !xml.startsWith("<table:", xml.lastIndexOf("<", at - 1));
    return isInParagraph ? text : `<text:p>${text}</text:p>`;
  });
}

/** Form controls are declared at the top too. */
function withControls(xml: string): string {
  const controls = new Map(xml.match(/<form:\w[^>]*>/g)?.map((tag) => [attributeIn(tag, "(?:form|xml):id"), tag]));
  const box = (isTicked: boolean): string => (isTicked ? "☒" : "☐");
  return xml
    .replace(/<draw:control\b[^>]*>/g, (tag) => {
      const control = controls.get(attributeIn(tag, "draw:control")) ?? "";
      if (!/^<form:(checkbox|radio)/.test(control)) return (attributeIn(control, "form:current-value") ?? "") + tag;
      return `${box(/current-(state="checked|selected="true)/.test(control))} ${attributeIn(control, "form:label") ?? ""}${tag}`;
    })
    .replace(elements("field:fieldmark"), (field) =>
      field.includes("FORMCHECKBOX") ? box(/Checkbox_Checked" field:value="true/.test(field)) : field,
    );
}

/** A formula is a document of its own, which records how it was typed. */
function withObjects(xml: string, office: OfficePackage): string {
  let others = 0;
  const replaced = xml.replace(/<draw:frame\b[^>]*>\s*<draw:object\s[^>]*>.*?<\/draw:frame>/gs, (frame, at: number) => {
    const folder = attributeIn(frame, "xlink:href")?.replace(/^\.\/|\/$/g, "");
    const [math] = findElements(office.read(`${folder}/${CONTENT}`), "math");
    if (!math) {
      others++;
      return frame;
    }
    const formula = office.hold(`$${oneLine(textIn(findElements(math, "annotation")[0] ?? math))}$`);
    const isInParagraph = /anchor-type="(as-char|char|paragraph)"/.test(xml.slice(at, xml.indexOf(">", at)));
    return isInParagraph
      ? formula
      : `<draw:frame><draw:text-box><text:p>${formula}</text:p></draw:text-box></draw:frame>`;
  });
  if (others > 0) office.notes.push(`Left out: ${plural(others, "embedded object")}, such as charts.`);
  return replaced;
}
