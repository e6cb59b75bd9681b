import type { TextItem } from "@firecrawl/pdf-inspector";
import { expect, test } from "vitest";
import { linesOf } from "./lines.ts";
import { rowMender } from "./rows.ts";

const cells = (rows: string[]) => rows.map((row) => row.split("|"));

/** Mends the engine's rows against a page whose rows are printed `pitch` points apart. */
function mend(engine: string[], printed: string[], pitch = 24): string[] {
  const items = cells(printed).flatMap((row, line) =>
    row.map((text, column) => ({ text, x: column * 90, y: 700 - line * pitch, width: 40, fontSize: 10 })),
  );
  const lines = linesOf(items.map((item) => ({ ...item, itemType: "Text" }) as TextItem));
  return rowMender(lines)(cells(engine)).map((row) => row.join("|"));
}

const sparse = ["Port|High|Low", "Dover|6.1|", "||0.8", "Leith|5.2|0.8"];
const joined = ["Port|High|Low", "Dover|6.1|0.8", "Leith|5.2|0.8"];

test("sparse rows that the engine joined are split as printed", () => {
  expect(mend(joined, sparse)).toEqual(sparse);
});

test("a row stays whole when it is printed whole, or its cells are only aligned differently", () => {
  expect(mend(joined, joined)).toEqual(joined);
  expect(mend(joined, sparse, 6)).toEqual(joined);
});

test("a heading that the engine left out returns to its column", () => {
  expect(mend(["Port||Low", "Dover|6.1|0.8"], joined)[0]).toBe("Port|High|Low");
  expect(mend(["Port||Low"], ["Port||Low"])).toEqual(["Port||Low"]);
});
