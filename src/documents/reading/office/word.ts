import { codeBlock, codeSpan } from "../../../kit/output/markdown.ts";
import { plural } from "../../../kit/output/text.ts";
import { replaceEquations } from "./equations.ts";
import { childElements, findElements, localName, type OfficePackage, textIn } from "./package.ts";
import { withChangedRows, withHiddenParagraphs } from "./word-inherited.ts";
import { withComments, withHeadersAndFooters } from "./word-margins.ts";
import { withNumbers } from "./word-numbers.ts";
import { run, withCoveredCells, withFormValues, withPrintedText, withTrackedChanges } from "./word-runs.ts";
import { stylesOf } from "./word-styles.ts";

const FORMER_FORMATTING = /<w:([pr]PrChange)\b[^>]*(?<!\/)>.*?<\/w:\1>/gs;
const MONOSPACED = /courier|mono(?!type)|consolas|menlo|monaco|lucida console|cascadia|source code|fira code/i;
const INNERMOST_PARAGRAPH = /<w:p(?: [^>]*)?(?<!\/)>(?:(?!<w:p[ >]).)*?<\/w:p>/gs;
const CODE_LINES = /(?:<rig-code>\d+<\/rig-code>\s*)+/g;

/** Writes into the text all that the engine would drop or get wrong. Returns the XML whose text must come out. */
export function prepareWord(office: OfficePackage): string {
  const styles = stylesOf(office);
  const numbering = office.read("word/numbering.xml");
  const printed = (xml: string): string => {
    const withDeleted = xml.replace(/<(\/?)w:delText\b/g, "<$1w:t");
    return withChangedRows(withPrintedText(withHiddenParagraphs(withDeleted, styles), styles));
  };
  const main = office.related("", "officeDocument")[0] ?? "word/document.xml";
  const parts = [main, ...office.names(/^word\/(footnotes|endnotes)\.xml$/)];
  for (const name of parts) {
    const lines: string[] = [];
    const whole = name === main ? withHeadersAndFooters(office.read(name), office) : office.read(name);
    const current = replaceEquations(whole.replace(FORMER_FORMATTING, ""), (tex) => run(office.hold(tex)));
    const spelled = withTrackedChanges(
      withNumbers(withFormValues(withCoveredCells(printed(current))), numbering, styles),
    );
    const xml = (name === main ? withComments(spelled, office, printed) : spelled)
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
  if (office.read(main).includes("<w:altChunk"))
    office.notes.push("Text that was pasted in as a whole file may be missing. Save the document again in Word.");
  const objects = office.names(/^word\/embeddings\/.*\.(bin|docx?|pptx?|xls)$/).length;
  if (objects > 0) office.notes.push(`Left out: ${plural(objects, "embedded object")}, such as old-style equations.`);
  if (hasNestedTable(office.read(main))) office.notes.push("Tables inside tables are flattened into their cell.");
  return parts.map((name) => office.read(name)).join("");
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
