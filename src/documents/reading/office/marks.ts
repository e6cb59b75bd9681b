// The engine keeps text and drops much else. So what matters goes in as plain words, and is spelled out afterwards.
import { inScript } from "../scripts.ts";

const SPELLINGS = {
  sup: ["<sup>", "</sup>"],
  sub: ["<sub>", "</sub>"],
  inserted: ["{++", "++}"],
  deleted: ["{--", "--}"],
  comment: ["{>>", "<<}"],
  hidden: ["[hidden: ", "]"],
  header: ["<!-- page header -->", ""],
  footer: ["<!-- page footer -->", ""],
} as const;

export type Mark = keyof typeof SPELLINGS;

export const opening = (mark: Mark): string => `RIGOPEN${mark}X`;
export const closing = (mark: Mark): string => `RIGCLOSE${mark}X`;
export const marked = (text: string, mark: Mark): string => opening(mark) + text + closing(mark);

/** Begins a list item. `label` is empty for a bullet. */
export const listItem = (level: number, label: string): string => `RIGITEM${level}X${label}RIGTEXTX`;

export function spellMarks(markdown: string): string {
  const spellings: Record<string, readonly [string, string]> = SPELLINGS;
  const spelled = markdown
    // One change, or one exponent, is often stored as several runs.
    .replace(/RIGCLOSE(?!comment)([a-z]+)XRIGOPEN\1X/g, "")
    .replace(/RIGOPEN(?!header|footer)([a-z]+)X( *)RIGCLOSE\1X/g, "$2")
    .replace(/RIGOPEN(su[bp])X(.{1,200}?)RIGCLOSE\1X/g, (_all, script: string, text: string) =>
      text.includes("[^") ? text : inScript(text.replaceAll("\\", ""), script === "sup" ? "sup" : "sub"),
    )
    .replace(/RIG(OPEN|CLOSE)([a-z]+)X/g, (word, end: string, mark: string) => {
      return spellings[mark]?.[end === "OPEN" ? 0 : 1] ?? word;
    });
  return spellLists(spelled);
}

export function notesOnMarks(markdown: string): string[] {
  const has = (mark: Mark): boolean => SPELLINGS[mark].every((end) => markdown.includes(end));
  const hasChanges = has("inserted") || has("deleted");
  return hasChanges ? ["Tracked changes are pending: {++inserted++} and {--deleted--} text are both shown."] : [];
}

function spellLists(markdown: string): string {
  const blocks: string[] = [];
  /** The levels of the items that the current one is inside, and its own. */
  let levels: number[] = [];
  for (const block of markdown.split("\n\n")) {
    const [start, level, label = ""] = /^RIGITEM(\d+)X(.*?)RIGTEXTX/.exec(block) ?? [];
    if (!start) {
      blocks.push("\n\n", block);
      levels = [];
      continue;
    }
    const separator = levels.length > 0 ? "\n" : "\n\n";
    levels = [...levels.filter((outer) => outer < Number(level)), Number(level)];
    const marker = /^\d+[.)]$/.test(label) ? label : `- ${label}`.trim();
    blocks.push(separator, `${"    ".repeat(levels.length - 1)}${marker} ${block.slice(start.length)}`);
  }
  // In a heading or a cell, only the label is left.
  const text = blocks.slice(1).join("");
  return text.replace(/RIGITEM\d+X(.*?)RIGTEXTX/g, (_all, label: string) => `${label || "•"} `);
}
