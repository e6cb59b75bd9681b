import { pipeTable } from "../../kit/output/markdown.ts";

const TABLE = /^\|.*\|\n\|[ :|-]+\|(?:\n\|.*\|)*$/gm;

/** Applies `change` to the text outside fenced code. */
export function outsideCode(markdown: string, change: (text: string) => string): string {
  const pieces = markdown.split(/(^`{3,}.*\n[\s\S]*?\n`{3,}$)/m);
  return pieces.map((piece, index) => (index % 2 === 0 ? change(piece) : piece)).join("");
}

/** Rewrites each pipe table without its blank rows, so that the first real row is the header. */
export function tidyTables(markdown: string, mend: (rows: string[][]) => string[][] = (rows) => rows): string {
  const tidy = (table: string): string => {
    const rows = table
      .split("\n")
      .toSpliced(1, 1)
      .map((line) =>
        line
          .slice(1, -1)
          .split(/(?<!\\)\|/)
          .map((cell) => cell.trim().replaceAll("\\|", "|")),
      )
      .filter((row) => row.some(Boolean));
    return rows.length > 0 ? pipeTable(mend(rows)) : "";
  };
  return outsideCode(markdown, (text) => text.replace(TABLE, tidy));
}

/** Centred text can split one printed column in two: they share no row, and one has no header. */
export function joinSplitColumns(table: string[][]): string[][] {
  let rows = table;
  for (let right = (rows[0]?.length ?? 0) - 1; right > 0; right--) {
    const hasOneHeader = !rows[0]?.[right] !== !rows[0]?.[right - 1];
    if (hasOneHeader && rows.every((row) => !row[right] || !row[right - 1])) {
      rows = rows.map((row) => row.toSpliced(right - 1, 2, row[right - 1] || row[right] || ""));
    }
  }
  return rows;
}
