import type { DomElement } from "./dom.ts";

const MAX_COLUMNS = 200;
const REPEATED_CHARS = 80;

function rowsOf(parent: DomElement): DomElement[][] {
  const loose = parent.children.filter(({ localName }) => localName === "td" || localName === "th");
  const holders = parent.children.filter(({ localName }) => /^(tr|thead|tbody|tfoot|form)$/.test(localName));
  return [...(loose.length > 0 ? [loose] : []), ...holders.flatMap(rowsOf)];
}

/** The cells of a table of data; undefined when the table only lays the page out. */
export function dataRows(table: DomElement): DomElement[][] | undefined {
  const rows = rowsOf(table);
  const hasHeader = rows.some((row) => row.some((cell) => cell.localName === "th"));
  if (hasHeader && !table.querySelector("h1, h2")) return rows;
  const isGrid = rows.length > 1 && rows.some((row) => row.length > 1) && table.getAttribute("role") !== "presentation";
  return isGrid && !table.querySelector("table, pre, h1, h2, h3, blockquote") ? rows : undefined;
}

/** Puts each cell in its column. A short value that spans rows is repeated, so that every row reads alone. */
export function layOut(rows: DomElement[][], render: (cell: DomElement) => string): string[][] {
  const carried: { text: string; untilRow: number }[] = [];
  const span = (cell: DomElement, name: string): number =>
    Math.max(1, Number.parseInt(cell.getAttribute(name) ?? "", 10) || 1);
  return rows.map((cells, rowIndex) => {
    const line: string[] = [];
    const fillCarried = (): void => {
      for (let above = carried[line.length]; above && above.untilRow > rowIndex; above = carried[line.length]) {
        line.push(above.text);
      }
    };
    for (const cell of cells) {
      fillCarried();
      const text = render(cell);
      const untilRow = rowIndex + span(cell, "rowspan");
      const columns = Math.max(1, Math.min(span(cell, "colspan"), MAX_COLUMNS - line.length));
      for (let column = 0; column < columns; column++) {
        carried[line.length] = { text: column > 0 ? "" : text.length > REPEATED_CHARS ? "(as above)" : text, untilRow };
        line.push(column > 0 ? "" : text);
      }
    }
    for (const above of carried.slice(line.length, MAX_COLUMNS)) line.push(above.untilRow > rowIndex ? above.text : "");
    return line.slice(0, line.findLastIndex(Boolean) + 1);
  });
}
