import { codeBlock, codeSpan } from "../../../kit/output/markdown.ts";
import { plural } from "../../../kit/output/text.ts";
import { replaceEquations } from "./equations.ts";
import { childElements, findElements, localName, type OfficePackage, textIn } from "./package.ts";

const MONOSPACED = /courier|mono(?!type)|consolas|menlo|monaco|lucida console|cascadia|source code|fira code/i;
const INNERMOST_PARAGRAPH = /<w:p(?: [^>]*)?(?<!\/)>(?:(?!<w:p[ >]).)*?<\/w:p>/gs;
const CODE_LINES = /(?:<rig-code>\d+<\/rig-code>\s*)+/g;

/** Keeps equations as TeX, and turns paragraphs set in a monospaced font into listings. */
export function prepareWord(office: OfficePackage): void {
  const run = (text: string): string => `<w:r><w:t>${text}</w:t></w:r>`;
  for (const name of office.names(/^word\/(document\d*|footnotes|endnotes)\.xml$/)) {
    const lines: string[] = [];
    const xml = replaceEquations(office.read(name), (tex) => run(office.hold(tex)))
      .replace(INNERMOST_PARAGRAPH, (paragraph) => {
        const line = codeLine(paragraph);
        return line === undefined ? paragraph : `<rig-code>${lines.push(line) - 1}</rig-code>`;
      })
      .replace(CODE_LINES, (marks) => {
        const code = (marks.match(/\d+/g) ?? [])
          .map((index) => lines[Number(index)])
          .join("\n")
          .trimEnd();
        return `<w:p>${code && run(office.hold(codeBlock(code), codeSpan(code.replace(/\s+/g, " "))))}</w:p>`;
      });
    office.write(name, xml);
  }
  const comments = office.read("word/comments.xml").match(/<w:comment /g)?.length;
  if (comments) office.notes.push(`Left out: ${plural(comments, "review comment")}.`);
  const objects = office.names(/^word\/embeddings\/.*\.bin$/).length;
  if (objects > 0) office.notes.push(`Left out: ${plural(objects, "embedded object")}, such as old-style equations.`);
  if (hasNestedTable(office.read("word/document.xml")))
    office.notes.push("Tables inside tables are flattened into their cell.");
}

/** The text of a paragraph that holds nothing but monospaced text. */
function codeLine(paragraph: string): string | undefined {
  if (!MONOSPACED.test(paragraph) || /<w:(numPr|drawing|hyperlink|sectPr|footnoteReference)|"Heading/.test(paragraph))
    return undefined;
  const runs = findElements(paragraph, "r");
  const isMonospaced = runs.every(
    (run) => !textIn(run).trim() || MONOSPACED.test(findElements(run, "rFonts")[0]?.attribs["w:ascii"] ?? ""),
  );
  if (!isMonospaced) return undefined;
  const spacing: Record<string, string> = { tab: "\t", br: "\n" };
  const pieces = runs
    .flatMap(childElements)
    .map((child) => (localName(child) === "t" ? textIn(child) : spacing[localName(child)]));
  return pieces.join("");
}

function hasNestedTable(xml: string): boolean {
  return /oo/.test((xml.match(/<\/?w:tbl>/g) ?? []).map((tag) => (tag[1] === "/" ? "c" : "o")).join(""));
}
