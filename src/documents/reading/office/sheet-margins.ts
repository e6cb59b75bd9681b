// A worksheet's page headers and footers, which often hold what the cells do not: "Draft", or "Amounts in thousands".
import { oneLine } from "../../../kit/output/text.ts";

/** A literal ampersand, the start of a section, a font, a colour, a size, or a letter for a field or a style. */
const CODE = /&(?:(&)|([LCR])|"[^"]*"|K(?:[\dA-F]{6}|\d\d[+-]\d{3})|\d+|[A-Z])/gi;
const ONLY_PAGE_NUMBER = /^(?:page|of|[^\p{L}\p{N}])*$/iu;

export interface Margin {
  kind: "header" | "footer";
  /** With Excel's codes. */
  written: string;
}

/** Each distinct one once. */
export function writeMargins(margins: readonly Margin[]): string {
  const blocks = margins.flatMap(({ kind, written }) => {
    const text = oneLine(written.replace(CODE, (_all, ampersand, section) => ampersand ?? (section ? " " : "")));
    return ONLY_PAGE_NUMBER.test(text) ? [] : [`\n\n<!-- page ${kind} -->\n\n${text}`];
  });
  return [...new Set(blocks)].join("");
}
