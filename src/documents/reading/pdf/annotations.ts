// Form values, comments and links lie over a page, outside its text.
import { oneLine } from "../../../kit/output/text.ts";
import { type PdfPage, type Run, turned } from "./runs.ts";

/** The part of pdf.js's untyped record that is used here. */
interface Annotation {
  subtype: string;
  rect: number[];
  url?: string;
  contentsObj?: { str: string };
  titleObj?: { str: string };
  richText?: { str: string };
  overlaidText?: string;
  file?: { filename: string };
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  radioButton?: boolean;
  pushButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
  hidden?: boolean;
}

export interface Overlay {
  /** Form values, placed where they show, so that each stands beside its label. */
  values: Run[];
  /** List items for the end of the page. */
  remarks: string[];
  links: { url: string; text?: string }[];
}

const KINDS: Record<string, string> = {
  Text: "Comment",
  FreeText: "Text box",
  StrikeOut: "Struck out",
  Caret: "Insertion",
  FileAttachment: "Attached file, left out",
  Redact: "Marked for redaction",
};
/** These say something even with no comment. */
const MARKS = /^(Highlight|Underline|Squiggly|StrikeOut|Stamp|Redact|FileAttachment)$/;

export async function overlayOf(page: PdfPage, runs: readonly Run[]): Promise<Overlay> {
  const annotations: Annotation[] = await page.getAnnotations();
  const fields = annotations
    .filter(({ subtype, pushButton, hidden }) => subtype === "Widget" && !pushButton && !hidden)
    .map((field) => ({ field, value: shownValue(field) }))
    .filter(({ value }) => value);
  const named = fields
    .filter(({ value }) => value !== "☐")
    .map(({ field, value }) => `Form field ${oneLine(field.alternativeText || field.fieldName || "")}: ${value}`);
  return {
    values: fields.map(({ field, value }) => place(value, field.rect, runs)),
    remarks: [...named, ...annotations.flatMap(remarkOn)],
    links: annotations.flatMap(({ url, overlaidText }) => (url ? [{ url, text: overlaidText }] : [])),
  };
}

function shownValue(field: Annotation): string {
  if (field.checkBox) return field.fieldValue && field.fieldValue === field.exportValue ? "☒" : "☐";
  if (field.radioButton) return field.fieldValue && field.fieldValue === field.buttonValue ? "☒" : "☐";
  const labelOf = (value: string): string =>
    field.options?.find(({ exportValue }) => exportValue === value)?.displayValue ?? value;
  return oneLine([field.fieldValue ?? []].flat().map(labelOf).join(", "));
}

/** On the baseline of the nearest text that is level with the field. */
function place(text: string, [x1 = 0, y1 = 0, x2 = 0, y2 = 0]: readonly number[], runs: readonly Run[]): Run {
  const angle = runs[0]?.angle ?? 0;
  const [one, other] = [turned(x1, y1, angle), turned(x2, y2, angle)];
  const [bottom, top] = [Math.min(one.y, other.y), Math.max(one.y, other.y)];
  const x = Math.min(one.x, other.x) + 2;
  const distance = (run: Run): number => Math.min(Math.abs(run.x - x), Math.abs(run.x + run.width - x));
  const [label] = runs.filter(({ y }) => y >= bottom - 2 && y < top - 2).sort((a, b) => distance(a) - distance(b));
  const size = label?.size ?? 10;
  const width = Math.min(text.length * size * 0.5, Math.abs(one.x - other.x) - 4);
  return { text: ` ${text} `, x, y: label?.y ?? bottom + 2, width, size, angle };
}

function remarkOn({ subtype, contentsObj, richText, titleObj, overlaidText, file }: Annotation): string[] {
  const comment = oneLine(file?.filename || contentsObj?.str || richText?.str || "");
  // A pop-up repeats its parent's comment.
  if (/^(Widget|Popup|Link)$/.test(subtype) || (!comment && !MARKS.test(subtype))) return [];
  const author = titleObj?.str ? ` by ${oneLine(titleObj.str)}` : "";
  const passage = overlaidText?.trim() ? ` "${oneLine(overlaidText)}"` : "";
  return [`${KINDS[subtype] ?? subtype}${passage}${author}${comment && `: ${comment}`}`];
}
