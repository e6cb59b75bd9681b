import { plural } from "../../kit/output/text.ts";

const MAX_ROWS = 200;
const MAX_DEPTH = 8;

/** One path a row, as deep as fits. A folder that is not opened gives its number of files. */
export function renderTree(files: readonly string[]): string {
  let rows = rowsAt(1, files);
  for (let depth = 2; depth <= MAX_DEPTH; depth++) {
    const deeper = rowsAt(depth, files);
    if (deeper.length > MAX_ROWS) break;
    rows = deeper;
  }
  return rows.join("\n");
}

function rowsAt(depth: number, files: readonly string[]): string[] {
  return [...Map.groupBy(files, (file) => file.split("/", depth).join("/"))].map(([path, below]) =>
    below[0] === path ? path : `${path}/ (${plural(below.length, "file")})`,
  );
}
