// Picks the sections of a Markdown text that match a few words.
import { headingLevels } from "./markdown.ts";
import { clip } from "./text.ts";

const BUDGET_CHARS = 12_000;
/** A longer section is cut at its paragraphs, so that a text without headings can be picked from too. */
const PART_CHARS = 3000;
const STEM_LENGTH = 5;
const MAX_STEMS = 40;
const HEADING_WEIGHT = 3;
/** Of the best score. A weaker match has only a passing mention. */
const LEAST_SHARE = 0.3;
/** The words of any request, which say nothing about what is wanted. */
const FILLERS = new Set(
  `a about all an and any are as at be by can content describe details do does document everything explain extract find
  for from full get give how i in including information is it its key list main me of on or page please points return
  section sections show summarise summarize summary tell text that the their there this to was what when where which who
  why with you`.split(/\s+/),
);

interface Part {
  /** Its first line, from 1. */
  line: number;
  heading: string;
  /** The headings that it stands under, with its own. */
  trail: string;
  text: string;
}

export interface Picked {
  /** Undefined when nothing matches. */
  text: string | undefined;
  shown: number;
  matching: number;
  total: number;
}

export function pickSections(lines: readonly string[], wanted: string): Picked {
  const parts = partsOf(lines);
  const scores = scoresOf(parts, stemsOf(wanted));
  const best = scores.reduce((highest, score) => Math.max(highest, score), 0);
  const matching = parts
    .map((part, at) => ({ part, score: scores[at] ?? 0 }))
    .filter(({ score }) => score > 0 && score >= best * LEAST_SHARE)
    .sort((a, b) => b.score - a.score);
  const chosen: Part[] = [];
  let size = 0;
  for (const { part } of matching) {
    size += part.text.length;
    if (size > BUDGET_CHARS && chosen.length > 0) break;
    chosen.push(part);
  }
  const text = chosen.sort((a, b) => a.line - b.line).map(show);
  return { text: text.join("\n\n") || undefined, shown: chosen.length, matching: matching.length, total: parts.length };
}

function show({ line, heading, text }: Part): string {
  const under = heading && !text.startsWith(heading) ? `, under ${clip(heading, 100)}` : "";
  return `[line ${line}${under}]\n${clip(text.trim(), BUDGET_CHARS)}`;
}

function partsOf(lines: readonly string[]): Part[] {
  const parts: Part[] = [];
  let headings: string[] = [];
  const levels = headingLevels(lines);
  for (const [index, line] of lines.entries()) {
    const level = levels[index];
    if (level) headings = [...Array.from({ length: level - 1 }, (_, at) => headings[at] ?? ""), line];
    const last = parts.at(-1);
    const isFull = (last?.text.length ?? 0) > (line === "" && level !== undefined ? PART_CHARS : 2 * PART_CHARS);
    if (last && !level && !isFull) last.text += `\n${line}`;
    else parts.push({ line: index + 1, heading: headings.at(-1) ?? "", trail: headings.join("\n"), text: line });
  }
  return parts;
}

function stemsOf(wanted: string): string[] {
  const words = (wanted.toLowerCase().match(/[\p{L}\d_]{2,}/gu) ?? []).filter((word) => !FILLERS.has(word));
  const stems = words.map((word) => word.replace(/(?<=...)s$/, "").slice(0, STEM_LENGTH));
  return [...new Set(stems)].slice(0, MAX_STEMS);
}

/** A word counts for more the fewer parts have it. */
function scoresOf(parts: Part[], stems: string[]): number[] {
  const folded = parts.map(({ trail, text }) => ({ trail: trail.toLowerCase(), text: text.toLowerCase() }));
  const scores = parts.map(() => 0);
  for (const stem of stems) {
    const hits = folded.map(({ trail, text }) => (trail.includes(stem) ? HEADING_WEIGHT : Number(text.includes(stem))));
    const rarity = Math.log((parts.length + 1) / Math.max(1, hits.filter(Boolean).length));
    for (const [at, hit] of hits.entries()) scores[at] = (scores[at] ?? 0) + hit * rarity;
  }
  return scores;
}
