// Settles what one page says: the engine's Markdown where the positions bear it out, and otherwise the layout.
import type { Overlay } from "./annotations.ts";
import type { Cell, Row } from "./cells.ts";
import { disagreement } from "./check.ts";
import { type Region, regionsOf } from "./columns.ts";
import { keyOf, Shortfall } from "./keys.ts";
import { layOut, textOf } from "./layout.ts";
import { respelled } from "./respell.ts";
import { RIGHT_TO_LEFT, withBracketsFacing } from "./right-to-left.ts";
import { type Run, UNKNOWN } from "./runs.ts";

/** A dense page has about 5,000. */
const MOST_RUNS = 50_000;
const RUNNING_ROWS = 4;
/** Two alefs in a row spell no word. They are left by a lam-alef that was read backwards. */
const TURNED_LIGATURE = /اا/;

export type Finding =
  | "scanned"
  | "blank"
  | "mostlyImages"
  | "garbled"
  | "unchecked"
  | "unknownSigns"
  | "rightToLeft"
  | "struck"
  | "formulas"
  | "figures"
  | "ticks"
  | "layout";

export interface Page {
  number: number;
  markdown: string;
  findings: Finding[];
}

/** `draft` is the engine's Markdown, if it gave any, and `words` all the text that it saw, which may be more. */
export function settle(draft: string, runs: readonly Run[], overlay: Overlay, words = ""): Omit<Page, "number"> {
  const { markdown: text, findings } = textOfPage(draft, respelled(runs, `${draft}\n${words}`), overlay.values);
  const markdown = withBracketsFacing(text);
  const links = overlay.links
    .filter(({ url }) => !markdown.includes(url.replace(/^mailto:|^https?:\/\/|\/$/g, "")))
    .map(({ url, text }) => `Link${text?.trim() ? ` "${text.trim()}"` : ""}: ${url}`);
  const items = [...overlay.remarks, ...new Set(links)].map((item) => `- ${item}`);
  if (items.length === 0) return { markdown, findings };
  return { markdown: `${markdown}\n\n<!-- annotations -->\n${items.join("\n")}`.trim(), findings };
}

function textOfPage(draft: string, runs: readonly Run[], values: readonly Run[]): Omit<Page, "number"> {
  if (runs.length > MOST_RUNS)
    return { markdown: draft || runs.map(({ text }) => text).join(" "), findings: ["unchecked"] };
  const regions = regionsOf([...runs, ...values]);
  if (regions.length === 0) return { markdown: draft, findings: draft ? ["unchecked"] : [] };
  const printed = regions.flat().map(textOf).join("\n");
  // Such a sign is often a minus, which the engine drops.
  const hasUnknownSigns = new RegExp(`${UNKNOWN} ?\\.?\\d|\\p{L}${UNKNOWN}|${UNKNOWN}\\p{L}`, "u").test(printed);
  if (draft && values.length === 0 && !hasUnknownSigns) {
    const markdown = withRunningLines(draft, regions);
    if (!disagreement(markdown, regions)) return { markdown, findings: [] };
  }
  const findings: Finding[] = ["layout"];
  if (hasUnknownSigns) findings.push("unknownSigns");
  if (RIGHT_TO_LEFT.test(printed) && !sharesWords(draft, printed)) findings.push("rightToLeft");
  return { markdown: layOut(regions, draft), findings };
}

/** The engine leaves out headers, footers, page numbers and stamps in the margin. */
function withRunningLines(draft: string, regions: readonly Region[]): string {
  const rows = regions.flat();
  const written = keyOf(draft);
  const printed = rows.map((row) => keyOf(textOf(row))).join("");
  const shortfall = new Shortfall(printed, written);
  const isLost = ({ text }: Cell): boolean => {
    const key = keyOf(text);
    return key !== "" && written.split(key).length < printed.split(key).length && shortfall.take(key);
  };
  const lostFrom = (row: Row): string => textOf({ ...row, cells: row.cells.filter(isLost) });
  // Only what is above all the kept text can go before it.
  const top = rows.values().take(RUNNING_ROWS).map(lostFrom);
  const header: string[] = [];
  for (const line of top) {
    if (!line) break;
    header.push(line);
  }
  const footer = rows.slice(RUNNING_ROWS).slice(-RUNNING_ROWS).map(lostFrom).filter(Boolean);
  return [header.join("\n"), draft, footer.join("\n")].filter(Boolean).join("\n\n");
}

/** Whether both readers spell the right-to-left words alike. A PDF does not record which way they run. */
function sharesWords(draft: string, printed: string): boolean {
  const wordsOf = (text: string): string[] => text.split(/\s+/).filter((word) => RIGHT_TO_LEFT.test(word));
  // Word by word, since a key evens out ligatures, and would do so across a gap.
  const page = wordsOf(draft).map(keyOf).join("");
  return !TURNED_LIGATURE.test(printed) && wordsOf(printed).every((word) => page.includes(keyOf(word)));
}
