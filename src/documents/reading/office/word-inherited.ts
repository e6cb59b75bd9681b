// Says on each run what Word says only of its paragraph's style or its row.
import { type Mark, marked } from "./marks.ts";
import { withEachText } from "./word-runs.ts";
import { isOn, valueIn } from "./word-styles.ts";

const STYLED_PARAGRAPH = /<w:pStyle\s(?:(?!<\/?w:p[\s>]).)*<\/w:p>/gs;
const RUN_START = /(<w:r(?:\s[^>]*)?(?<!\/)>)(?:<w:rPr\s*\/>|<w:rPr>(.*?)<\/w:rPr>)?/gs;
const CHANGED_ROW = /<w:trPr>(?:(?!<\/w:trPr>).)*?<w:(ins|del)\s(?:(?!<\/?w:tr[\s>]).)*<\/w:tr>/gs;

export function withHiddenParagraphs(xml: string, styles: ReadonlyMap<string | undefined, string>): string {
  const hiding = new Set([...styles].filter(([, style]) => isOn(style, "vanish")).map(([id]) => id));
  if (hiding.size === 0) return xml;
  const hide = (all: string, start: string, own = ""): string =>
    valueIn(own, "vanish") === undefined ? `${start}<w:rPr>${own}<w:vanish/></w:rPr>` : all;
  return xml.replace(STYLED_PARAGRAPH, (paragraph) =>
    hiding.has(valueIn(paragraph, "pStyle")) ? paragraph.replace(RUN_START, hide) : paragraph,
  );
}

/** Word marks the runs of such a row too, but other programs do not. */
export function withChangedRows(xml: string): string {
  return xml.replace(CHANGED_ROW, (row, change: string) => {
    const areRunsMarked = row.includes(`</w:${change}>`);
    const mark: Mark = change === "ins" ? "inserted" : "deleted";
    return areRunsMarked ? row : withEachText(row, (content) => marked(content, mark));
  });
}
