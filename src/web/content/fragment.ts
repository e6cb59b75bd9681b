// The part of a page that a URL's `#fragment` names.
import { headingLevels } from "../../kit/output/markdown.ts";

/** The converter leaves it in the text at the fragment's target. It is a noncharacter, so no page has it. */
export const TARGET_MARK = "\ufdd0";
/** A shorter page is shown whole anyway. */
const LONG_PAGE_CHARS = 12_000;

/** Empty for one that names no part: a text to highlight, or the top. */
export function fragmentOf(url: string): string {
  const written = (URL.parse(url)?.hash ?? "").slice(1).replace(/:~:.*/s, "");
  const fragment = new URLSearchParams(`=${written.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? "";
  return fragment.toLowerCase() === "top" ? "" : fragment;
}

/** By the converter's mark, or else by a heading's words, as sites make their anchors. -1 if there is none. */
export function lineOfFragment(lines: string[], fragment: string): number {
  const marked = lines.findIndex((line) => line.includes(TARGET_MARK));
  if (marked >= 0) return marked;
  const levels = headingLevels(lines);
  const wanted = lettersOf(fragment);
  const isNamed = (line: string): boolean =>
    lettersOf(line.replace(/\]\([^)]*\)/g, "")) === wanted || line.includes(`{#${fragment}}`);
  return lines.findIndex((line, index) => wanted && levels[index] && isNamed(line));
}

export function sectionAt(marked: string, fragment: string): { markdown: string; notes: string[] } {
  const whole = marked.replaceAll(TARGET_MARK, "");
  if (!fragment || whole.length < LONG_PAGE_CHARS) return { markdown: whole, notes: [] };
  const lines = marked.split("\n");
  const target = lineOfFragment(lines, fragment);
  if (target < 0) {
    return { markdown: whole, notes: [`Nothing in this text is named #${fragment}, so this is all of it.`] };
  }
  const levels = headingLevels(lines);
  // Within a listing, the section starts at its fence.
  const start = levels[target] === undefined ? levels.findLastIndex((level, at) => at < target && level === 0) : target;
  const rank = levels[target] || 6;
  const next = levels.findIndex((level, index) => index > target && level && level <= rank);
  const end = next < 0 ? lines.length : next;
  const place = `lines ${start + 1}-${end} of ${lines.length}`;
  return {
    markdown: lines.slice(start, end).join("\n").replaceAll(TARGET_MARK, "").trimEnd(),
    notes: [`This is the section at #${fragment}, ${place}. Leave the fragment out for the whole page.`],
  };
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
