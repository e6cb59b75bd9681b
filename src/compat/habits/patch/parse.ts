// Codex's patch format: files between `*** Begin Patch` and `*** End Patch`, with hunks that have no line numbers.
import { clip } from "../../../kit/output/text.ts";
import { ArgumentError } from "../../../kit/owners/argument-error.ts";

export interface Hunk {
  /** The texts after `@@`: lines that come before it, outermost first. */
  anchors: string[];
  /** Each starts with a space, `-` or `+`. */
  lines: string[];
  isAtEnd: boolean;
}

export interface FilePatch {
  action: "Add" | "Update" | "Delete";
  path: string;
  moveTo?: string;
  hunks: Hunk[];
  /** Its part of the patch, as written. */
  text: string;
}

const FILE_HEADER = /^\*\*\* (Add|Update|Delete) File: *(\S.*?)\s*$/;
const MOVE_HEADER = /^\*\*\* Move to: *(\S.*?)\s*$/;
const NUMBERED_RANGE = /^-\d+(,\d+)? \+\d+(,\d+)? @@.*/;

export function parsePatch(patch: string): FilePatch[] {
  const lines = patch.trim().split(/\r?\n/);
  // Without its last line, a patch may have been cut short.
  if (lines[0]?.trim() !== "*** Begin Patch" || lines.at(-1)?.trim() !== "*** End Patch") {
    throw new ArgumentError('A patch starts with the line "*** Begin Patch" and ends with "*** End Patch".');
  }
  const sections: string[][] = [];
  for (const line of lines.slice(1, -1)) {
    if (FILE_HEADER.test(line)) sections.push([]);
    if (sections.length === 0 && line.trim()) throw misplaced(line, 'Start with "*** Update File: <path>".');
    sections.at(-1)?.push(line);
  }
  if (sections.length === 0) throw new ArgumentError("The patch names no file.");
  return sections.map(parseFile);
}

function parseFile(section: string[]): FilePatch {
  const [header = "", ...rest] = section;
  const [, word, path = ""] = FILE_HEADER.exec(header) ?? [];
  const action = word === "Add" || word === "Delete" ? word : "Update";
  const moveTo = action === "Update" ? MOVE_HEADER.exec(rest[0] ?? "")?.[1] : undefined;
  const body = rest.slice(moveTo ? 1 : 0, rest.findLastIndex(Boolean) + 1);
  const text = section.join("\n");
  if (action === "Update") {
    const hunks = parseHunks(body);
    if (hunks.length === 0 && !moveTo) throw new ArgumentError(`The patch has no change for ${path}.`);
    return { action, path, moveTo, hunks, text };
  }
  const stray = body.find((line) => action === "Delete" || (line !== "" && !line.startsWith("+")));
  const rule = action === "Add" ? "Each line of a new file starts with +." : "A file to delete has no lines.";
  if (stray !== undefined) throw misplaced(stray, rule);
  return { action, path, hunks: [{ anchors: [], lines: body, isAtEnd: true }], text };
}

function parseHunks(body: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of body) {
    const last = hunks.at(-1);
    const isHeader = line.startsWith("@@");
    if (line === "" && (!last || last.isAtEnd)) continue;
    const startsHunk = !last || last.isAtEnd || (isHeader && last.lines.length > 0);
    const hunk: Hunk = startsHunk ? { anchors: [], lines: [], isAtEnd: false } : last;
    if (startsHunk) hunks.push(hunk);
    if (isHeader) hunk.anchors.push(...anchorIn(line));
    else if (line.trim() === "*** End of File") hunk.isAtEnd = true;
    // Models leave out the space before an empty line.
    else if (/^[ +-]|^$/.test(line)) hunk.lines.push(line || " ");
    else throw misplaced(line, "Each line of a hunk starts with a space, - or +.");
  }
  return hunks.filter(({ lines }) => lines.length > 0);
}

function anchorIn(header: string): string[] {
  const anchor = header.slice("@@".length).trim().replace(NUMBERED_RANGE, "");
  return anchor ? [anchor] : [];
}

function misplaced(line: string, rule: string): ArgumentError {
  return new ArgumentError(`The patch cannot be read at ${JSON.stringify(clip(line, 100))}. ${rule}`);
}
