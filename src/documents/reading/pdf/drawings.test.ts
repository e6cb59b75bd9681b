import { expect, test } from "vitest";
import { pdfPage } from "../fixtures/pdf.ts";
import { read } from "../fixtures/read.ts";

const at = (x: number, y: number, text: string) => `BT /plain 12 Tf ${x} ${y} Td (${text}) Tj ET`;
const TITLE = at(72, 740, "The yearly report of the harbour board, as it was agreed");
const QUESTION = [at(72, 700, "Allergic to penicillin"), at(215, 700, "Yes"), at(275, 700, "No")];
const BOXES = ["200 699 10 10 re S", "260 699 10 10 re S"];
const notesOn = async (content: string[]) => (await read("a.pdf", pdfPage([TITLE, ...content].join("\n")))).notes;

test.each([
  ["a tick", [...BOXES, "202 704 m 204 701 l 209 709 l S"]],
  ["a cross", [...BOXES, "260 699 m 270 709 l S 260 709 m 270 699 l S"]],
  ["a filled square", [...BOXES, "202 701 6 6 re f"]],
  ["a tick in a moved and scaled frame", ["q 0.1 0 0 0.1 200 699 cm 0 0 100 100 re S 20 50 m 40 20 l 90 95 l S Q"]],
])("a drawn box with %s is named", async (_name, marks) => {
  expect(await notesOn([...QUESTION, ...marks])).toContain("ticks that are drawn as shapes, which are left out: 1.");
});

test.each([
  ["lines", ["100 400 m 180 480 l 260 430 l 340 560 l S"]],
  ["a pie", ["200 400 m 280 400 l 280 444 244 480 200 480 c h f"]],
  ["columns", [40, 120, 75].map((height, index) => `${100 + index * 50} 400 30 ${height} re f`)],
  ["bars", [90, 220, 145].map((width, index) => `100 ${400 + index * 30} ${width} 18 re f`)],
])("a chart of %s is named as a figure", async (_name, chart) => {
  expect(await notesOn(chart)).toContain("Pages with figures, which are left out: 1.");
});

test("shapes are held against the text on a page that lies on its side", async () => {
  const content = ["0 1 -1 0 800 0 cm", ...QUESTION, ...BOXES, "202 704 m 204 701 l 209 709 l S"];
  expect((await read("a.pdf", pdfPage(content.join("\n")))).notes).toContain("ticks");
});

test.each([
  ["empty boxes", [...QUESTION, ...BOXES]],
  ["a rule and a frame", ["72 730 m 540 730 l S", "60 300 480 460 re S"]],
  ["a rounded frame", ["70 300 m 530 300 l 536 300 540 304 540 310 c 540 760 l 60 760 l 60 310 l h S"]],
  ["a slanted clip", ["q 100 400 m 300 400 l 200 600 l h W n Q"]],
  [
    "marked lines of text",
    [90, 220, 145].flatMap((width, index) => [
      `0.9 g 72 ${397 + index * 16} ${width} 14 re f 0 g`,
      at(72, 400 + index * 16, "As marked"),
    ]),
  ],
])("%s: no note of a drawing", async (_name, content) => {
  expect(await notesOn(content)).not.toMatch(/figures|ticks/);
});
