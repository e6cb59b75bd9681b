import type { TextItem } from "@firecrawl/pdf-inspector";
import { codeBlock } from "../../../kit/output/markdown.ts";
import { isSetApart, type Line } from "./lines.ts";

const MONOSPACED_FONT = /courier|mono(?!type)|consol|menlo|cmtt|sftt/i;
// What the engine may add to, or drop from, the text of a listing.
const MARKUP = /<\/?(?:u|sup|sub)>|\]\(https?:[^)\s]*\)|[\s*`#\\|[\]•-]/y;

function isCode({ fixedPitch, font, fontSize, text, width }: TextItem): boolean {
  // A sentence that only starts with code is reported in the code's font, but is narrower than half an em a character.
  const isNarrow = /( [a-z]+){3}/.test(text) && width / text.length < fontSize * 0.495;
  const isEastAsian = /[\u2e80-\ud7ff]/.test(text);
  return (fixedPitch === true || MONOSPACED_FONT.test(font)) && !isNarrow && !isEastAsian;
}

/** Fences the runs of monospaced lines that the engine ran into its prose, restoring their breaks and indentation. */
export function fenceListings(markdown: string, lines: readonly Line[]): string {
  const page = bareText(markdown);
  let result = "";
  let copied = 0;
  let searchFrom = 0;
  for (const listing of findListings(lines)) {
    const code = layOut(listing);
    const wanted = bareText(code).text;
    const found = wanted.length < 4 ? undefined : locate(markdown, page, wanted, searchFrom, code);
    if (!found || found.start < copied) continue;
    result += `${markdown.slice(copied, found.start).trimEnd()}\n\n${codeBlock(code)}\n\n`;
    copied = found.end;
    searchFrom = found.next;
  }
  return (result + markdown.slice(copied)).replace(/(?<=```)\n{3,}/g, "\n\n").trim();
}

function findListings(lines: readonly Line[]): Line[][] {
  const runs: { lines: Line[]; isSetApart: boolean }[] = [];
  for (const [index, line] of lines.entries()) {
    if (!line.items.every(isCode)) continue;
    const previous = lines[index - 1];
    const run = runs.at(-1);
    const drop = previous ? previous.y - line.y : 0;
    if (run && run.lines.at(-1) === previous && drop > 0 && drop < line.size * 4) run.lines.push(line);
    else if (Math.abs(drop) > 1 || !previous) runs.push({ lines: [line], isSetApart: isSetApart(line, previous) });
  }
  const sharesBaseline = (line: Line): boolean =>
    lines.some((other) => other !== line && Math.abs(other.y - line.y) < 1);
  // One monospaced line may be only the end of a sentence, or a term beside its definition.
  return runs
    .filter((run) => run.lines.length > 1 || (run.isSetApart && !run.lines.some(sharesBaseline)))
    .map((run) => run.lines);
}

function layOut(listing: readonly Line[]): string {
  const left = Math.min(...listing.map(({ x }) => x));
  const widths = listing
    .flatMap(({ items }) => items.map(({ width, text }) => width / text.length))
    .sort((a, b) => a - b);
  const pitch = Math.max(widths[widths.length >> 1] ?? 0, 2);
  const rows = listing.map((line, index) => {
    let text = "";
    let edge = left;
    for (const item of line.items) {
      text += " ".repeat(Math.min(200, Math.max(0, Math.round((item.x - edge) / pitch)))) + item.text;
      edge = item.x + item.width;
    }
    const followsBlankLine = (listing[index - 1]?.y ?? line.y) - line.y > line.size * 1.9;
    return (followsBlankLine ? "\n" : "") + text.trimEnd();
  });
  return rows.join("\n");
}

/** The text without markup, and where each of its characters came from. */
function bareText(source: string): { text: string; positions: number[] } {
  const positions: number[] = [];
  for (let at = 0; at < source.length; ) {
    MARKUP.lastIndex = at;
    if (MARKUP.test(source)) at = MARKUP.lastIndex;
    else positions.push(at++);
  }
  return { text: positions.map((at) => source[at]).join(""), positions };
}

/** The stretch of Markdown that holds a listing, with the markup around it. Never part of a table, word or other fence. */
function locate(
  markdown: string,
  page: ReturnType<typeof bareText>,
  wanted: string,
  from: number,
  code: string,
): { start: number; end: number; next: number } | undefined {
  const index = page.text.indexOf(wanted, from);
  const next = index + wanted.length;
  // A name that is also mentioned in the prose could be matched there.
  if (index < 0 || (!code.includes("\n") && page.text.includes(wanted, next))) return undefined;
  const first = page.positions[index] ?? 0;
  const last = (page.positions[next - 1] ?? 0) + 1;
  const lead = /(?:^```\w*\n\s*)?(?:^#+ |^- )?(?:<u>|[*`[\\#-])*(?![\s\S])/m.exec(
    markdown.slice(Math.max(0, first - 40), first),
  );
  const tail = /^(?:<\/u>|\]\(https?:[^)\s]*\)|[*`\]\\-])*(?:\s*\n```(?=\n|$))? */.exec(
    markdown.slice(last, last + 400),
  );
  const start = first - (lead?.[0].length ?? 0);
  const end = last + (tail?.[0].length ?? 0);
  const splitsFence = [start, end].some((at) => (markdown.slice(0, at).match(/^```/gm)?.length ?? 0) % 2 === 1);
  const inTable = /^\|/m.test(markdown.slice(markdown.lastIndexOf("\n", start) + 1, end));
  return splitsFence || inTable ? undefined : { start, end, next };
}
