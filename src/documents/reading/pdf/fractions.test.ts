import { expect, test } from "vitest";
import { pdfPage } from "../fixtures/pdf.ts";
import { read } from "../fixtures/read.ts";

const at = (x: number, y: number, size: number, text: string) => `BT /plain ${size} Tf ${x} ${y} Td (${text}) Tj ET`;
const stack = (x: number, upper: string, lower: string) => [at(x, 704.5, 8, upper), at(x, 696, 8, lower)];

// The places are from Helvetica's widths.
test.each([
  [
    "Take 1¹⁄₂ tablets daily",
    [at(72, 700, 12, "Take 1"), ...stack(109.5, "1", "2"), at(118, 700, 12, "tablets daily")],
  ],
  ["Take ³⁄₄ of it daily", [at(72, 700, 12, "Take"), ...stack(103, "3", "4"), at(112, 700, 12, "of it daily")]],
])("a stacked fraction keeps its bar: %s", async (expected, content) => {
  expect((await read("a.pdf", pdfPage(content.join("\n")))).markdown).toContain(expected);
});

test.each([
  ["an index under an exponent", [at(72, 700, 12, "Take x"), ...stack(108.5, "2", "1"), at(117, 700, 12, "as given")]],
  ["an isotope", [at(72, 700, 12, "Take"), ...stack(103, "4", "2"), at(107.6, 700, 12, "He as given")]],
])("%s is no fraction", async (_name, content) => {
  const { markdown } = await read("a.pdf", pdfPage(content.join("\n")));
  expect(markdown).toContain("as given");
  expect(markdown).not.toContain("⁄");
});
