import { getResolvedPDFJS } from "unpdf";
import { isRecord } from "../../../kit/output/text.ts";
import type { DocumentJob, Extraction } from "../job.ts";
import { timeoutFor } from "../limits.ts";
import { describePages, selectPages } from "../pages.ts";
import { type Overlay, overlayOf } from "./annotations.ts";
import { drawingsIn } from "./drawings.ts";
import { type Draft, type Drafts, draftPages, Unparsed } from "./engine.ts";
import { openPdf } from "./open.ts";
import { type Finding, type Page, settle } from "./page.ts";
import { type Pdf, type Run, runsFromEngine, runsOf, UNKNOWN, withSymbols } from "./runs.ts";
import { shapesOf } from "./shapes.ts";

/** Square points: about a twentieth of a page. Smaller images are logos and icons. */
const SMALLEST_FIGURE = 25_000;
/** A scanner or a court may stamp this many characters on a page that is otherwise a picture. */
const LONGEST_STAMP = 120;
/** Of the time limit. The pages after that are given unchecked, rather than lose the whole of a long file. */
const CHECKING_SHARE = 0.7;
/** The fonts of sums, roots and tall brackets. */
const LARGE_OPERATORS = /cmex|mathex|[tp]xex|mtex|cambria ?math|stix.*(math|size)/i;
const NO_OVERLAY: Overlay = { values: [], remarks: [], links: [] };

const NOTES: Partial<Record<Finding, string>> = {
  mostlyImages: "Pages that are mostly images, whose text may be incomplete",
  garbled: "Pages whose text may be garbled or incomplete",
  unchecked: "Pages that could not be checked against the positions of their text, and may be wrong",
  unknownSigns: "Pages with signs that their font does not name, shown as \ufffd, which may be a minus or a letter",
  rightToLeft: "Pages whose right-to-left text may be misspelled or out of order",
  struck: "Pages with struck-out text, which may read as if it still stood",
  formulas: "Pages with formulas, which may have lost their fraction bars and brackets",
  figures: "Pages with figures, which are left out",
  ticks: "Pages with ticks that are drawn as shapes, which are left out",
  layout: "Pages shown as printed lines in their layout, because their Markdown disagreed with the text's positions",
};

export async function extractPdf(bytes: Buffer, job: DocumentJob): Promise<Extraction> {
  const checkUntil = performance.now() + timeoutFor("CONVERT") * CHECKING_SHARE;
  let { fallbackReason } = job;
  let drafts: Drafts | undefined;
  try {
    if (!fallbackReason) drafts = await draftPages(bytes, job);
  } catch (error) {
    if (!(error instanceof Unparsed)) throw error;
    fallbackReason = error.message;
  }
  const pdf = await openPdf(bytes, job).catch((error: unknown) => {
    if (!drafts) throw error;
    return undefined;
  });
  try {
    const total = Math.max(drafts?.total ?? 0, pdf?.numPages ?? 0);
    const pages: Page[] = [];
    for (const number of selectPages(job.pages, total, "page")) {
      const draft = drafts?.pages.get(number);
      const isLate = performance.now() > checkUntil;
      if (isLate && draft?.markdown) pages.push({ number, markdown: draft.markdown, findings: ["unchecked"] });
      else pages.push(await readPage(number, draft, pdf));
    }
    const having = (finding: string): number[] =>
      pages.filter(({ findings }) => findings.some((found) => found === finding)).map(({ number }) => number);
    const notes = Object.entries(NOTES)
      // Without the engine every page is in its layout, which the engine's name says.
      .filter(([finding]) => having(finding).length > 0 && (drafts || finding !== "layout"))
      .map(([finding, note]) => `${note}: ${describePages(having(finding))}.`);
    return {
      format: "pdf",
      engine: drafts ? "pdf-inspector" : "unpdf",
      fallbackReason,
      paging: { unit: "page", total },
      parts: pages.map(({ number, markdown }) => ({ number, markdown })),
      notes: [...notes, ...(pdf ? await partsLeftOut(pdf) : [])],
      unread: { scanned: having("scanned"), blank: having("blank") },
      hasPictures: pages.some(({ findings }) => findings.some((finding) => finding !== "layout")),
    };
  } finally {
    await pdf?.loadingTask.destroy();
  }
}

async function readPage(number: number, draft: Draft | undefined, pdf: Pdf | undefined): Promise<Page> {
  const { items = [], doubt = "" } = draft ?? {};
  const printed = await printOf(number, pdf).catch(() => undefined);
  const seenByEngine = runsFromEngine(items);
  const usesEngine = !printed || lettersIn(printed.runs) < lettersIn(seenByEngine) * 0.8;
  const runs = usesEngine
    ? seenByEngine
    : withSymbols(
        printed.runs,
        items.map(({ font }) => font),
      );
  const words = seenByEngine.map(({ text }) => text).join(" ");
  const { markdown, findings } = settle(draft?.markdown ?? "", runs, printed?.overlay ?? NO_OVERLAY, words);

  const images = items.filter(({ itemType }) => itemType === "Image");
  const imageArea = images.reduce((sum, { width, height }) => sum + width * height, 0);
  const isScan = /scan|image/.test(doubt);
  const letters = lettersIn(runs);
  const hasNoText = letters === 0 && !draft?.markdown;
  if (hasNoText && images.length === 0 && (await isEmpty(number, pdf))) return { number, markdown, findings };
  const isLaidOut = findings.includes("layout");
  if (isLaidOut && items.some(({ isStrikeout }) => isStrikeout)) findings.push("struck");
  if (isLaidOut && items.some(({ font }) => LARGE_OPERATORS.test(font))) findings.push("formulas");
  if (hasNoText) findings.push(isScan || images.length > 0 ? "scanned" : "blank");
  else if (imageArea > (printed?.area ?? Infinity) * 0.8 && letters < LONGEST_STAMP) findings.push("scanned");
  else if (isScan) findings.push("mostlyImages");
  else if (doubt && !isContentsPage(runs) && !garblesOnlyFields(items)) findings.push("garbled");
  else if (imageArea > SMALLEST_FIGURE) findings.push("figures");
  else if (printed) findings.push(...(await drawingsOn(number, pdf, runs)));
  if (!printed) findings.push("unchecked");
  return { number, markdown, findings };
}

async function printOf(
  number: number,
  pdf: Pdf | undefined,
): Promise<{ runs: Run[]; overlay: Overlay; area: number } | undefined> {
  const page = await pdf?.getPage(number);
  if (!page) return undefined;
  const runs = await runsOf(page);
  const overlay = await overlayOf(page, runs);
  const { width, height } = page.getViewport({ scale: 1 });
  page.cleanup();
  return { runs, overlay, area: width * height };
}

/** Only for a page with no large image, since listing its shapes decodes its images too. */
async function drawingsOn(number: number, pdf: Pdf | undefined, runs: readonly Run[]): Promise<Finding[]> {
  const page = await pdf?.getPage(number);
  const shapes = page && (await shapesOf(page, runs[0]?.angle ?? 0).catch(() => undefined));
  page?.cleanup();
  return shapes ? drawingsIn(shapes, runs) : ["unchecked"];
}

/** The engine takes rows of dots for garbled text. */
function isContentsPage(runs: readonly Run[]): boolean {
  const text = runs.map(({ text }) => text).join("");
  return (text.match(/(?:\. ?){8,}/g)?.join("").length ?? 0) > text.length / 4;
}

/** The engine cannot decode form values in UTF-16, and those come from pdf.js. */
function garblesOnlyFields(items: Draft["items"]): boolean {
  const garbled = items.filter(({ text }) => text.includes(UNKNOWN));
  return garbled.length > 0 && garbled.every(({ itemType }) => itemType === "FormField");
}

/** Nothing is drawn there, so there is nothing to look at or to recognise. */
async function isEmpty(number: number, pdf: Pdf | undefined): Promise<boolean> {
  if (!pdf) return false;
  const { OPS } = await getResolvedPDFJS();
  const drawing = new Set(
    Object.entries(OPS).flatMap(([name, code]) => (/paint|show|constructPath/i.test(name) ? [code] : [])),
  );
  const steps = await pdf
    .getPage(number)
    .then((page) => page.getOperatorList())
    .catch(() => undefined);
  return steps !== undefined && !steps.fnArray.some((code) => drawing.has(code));
}

/** Text that is printed twice in one place counts once. */
function lettersIn(runs: readonly Run[]): number {
  const distinct = new Map(runs.map(({ text, x, y }) => [`${Math.round(x / 3)} ${Math.round(y / 3)} ${text}`, text]));
  return [...distinct.values()].join("").replace(/[^\p{L}\p{N}]/gu, "").length;
}

async function partsLeftOut(pdf: Pdf): Promise<string[]> {
  const attachments: unknown = await pdf.getAttachments().catch(() => undefined);
  const names = attachments instanceof Map ? [...attachments.keys()] : Object.keys(attachments ?? {});
  const info: unknown = (await pdf.getMetadata().catch(() => undefined))?.info;
  const isXfa = isRecord(info) && info.IsXFAPresent && !info.IsAcroFormPresent;
  return [
    ...(names.length > 0 ? [`Left out: attached files (${names.join(", ")}).`] : []),
    ...(isXfa ? ["This is an XFA form, so its fields and values may be missing. Print it to a PDF first."] : []),
  ];
}
