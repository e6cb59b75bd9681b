import { expect, test } from "vitest";
import { links, withParts, xlsx } from "../fixtures/office.ts";
import { read } from "../fixtures/read.ts";

const SHEET = "xl/worksheets/sheet0.xml";
const number = (at: string, value: number) => `<row><c r="${at}"><v>${value}</v></c></row>`;

test("error values, raised text and long decimals read as in Excel", async () => {
  const errors = ["#DIV/0!", "#N/A", "#SPILL!"].map((error) => `<c t="e"><v>${error}</v></c>`);
  const power =
    '<c t="inlineStr"><is><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r></is></c>';
  const row = `<row>${errors.join("")}${power}<c><v>0.30000000000000004</v></c><c s="1"><v>-5</v></c><c s="2"><v>9</v></c></row>`;
  const { markdown } = await read("a.xlsx", xlsx({ A: row }, ["0;[Red]0", ";;;"]));
  expect(markdown).toContain("| #DIV/0! | #N/A | #SPILL! | 10⁶ | 0.3 | -5 | [hidden: 9] |");
});

test("links and comments stay with their cells, and hidden rows are named", async () => {
  const file = withParts(xlsx({ A: `${number("A1", 7)}<row r="2" hidden="1"><c r="A2"><v>8</v></c></row>` }), {
    [SHEET]: (xml) => xml.replace("</sheetData>", '$&<hyperlinks><hyperlink ref="A1" r:id="r0"/></hyperlinks>'),
    "xl/worksheets/_rels/sheet0.xml.rels": links([
      ["hyperlink", "https://example.com/7"],
      ["comments", "../comments1.xml"],
    ]),
    "xl/comments1.xml": '<comments><comment ref="A2"><text><t>A guess</t></text></comment></comments>',
  });
  const { markdown, notes } = await read("a.xlsx", file);
  expect(markdown).toContain("| [7](https://example.com/7) |\n| --- |\n| 8 {>>A guess<<} |");
  expect(notes).toBe("Hidden in A, and shown here: rows 2.");
});

test("a cell in the far corner costs one row and one column", async () => {
  const { markdown } = await read("a.xlsx", xlsx({ A: number("A1", 1) + number("XFD1048576", 2) }));
  expect(markdown).toContain("|  | A | XFD |\n| --- | --- | --- |\n| 1 | 1 |  |\n| 1048576 |  | 2 |");
});

test("a long diagonal is a list, not a table of empty cells", async () => {
  const rows = Array.from(
    { length: 3000 },
    (_, index) => `<row>${"<c/>".repeat(index % 600)}<c><v>${index}</v></c></row>`,
  );
  const { markdown } = await read("a.xlsx", xlsx({ A: rows.join("") }));
  expect(markdown).toContain("- A1: 0\n- B2: 1\n");
  expect(markdown.length).toBeLessThan(60_000);
});

test("a sheet that is cut short is an error, not a shorter sheet", async () => {
  const file = withParts(xlsx({ A: number("A1", 1) + number("A2", 2) }), { [SHEET]: (xml) => xml.slice(0, -45) });
  await expect(read("a.xlsx", file)).rejects.toThrow("the sheet A is missing or cut short");
});

test("a minus shown by colour beside a currency's name is kept, and struck text is marked", async () => {
  const mended = '<c t="inlineStr"><is><r><rPr><strike/></rPr><t>100</t></r><r><t>80</t></r></is></c>';
  const row = `<row><c s="1"><v>-5</v></c><c s="2"><v>-5</v></c>${mended}</row>`;
  const formats = ["0 &quot;EUR&quot;;[Red]0 &quot;EUR&quot;", "0;0 &quot;CR&quot;"];
  expect((await read("a.xlsx", xlsx({ A: row }, formats))).markdown).toContain("| -5 EUR | 5 CR | ~~100~~80 |");
});

test("a cell's own font says that it is struck out, or in Symbol", async () => {
  const fonts = '<fonts><font><strike/></font><font><name val="Symbol"/></font></fonts>';
  const file = withParts(xlsx({ A: '<row><c><v>7</v></c><c s="1" t="str"><v>m</v></c></row>' }), {
    "xl/styles.xml": `<styleSheet>${fonts}<cellXfs><xf fontId="0"/><xf fontId="1"/></cellXfs></styleSheet>`,
  });
  expect((await read("a.xlsx", file)).markdown).toContain("| ~~7~~ | m [printed in Symbol] |");
});

test("page headers and footers follow the sheet, without their codes or a bare page number", async () => {
  const header = '&amp;L&amp;"Arial,Bold"&amp;14DRAFT&amp;R&amp;KFF0000R&amp;&amp;D, in 1,000s';
  const margins = `<oddHeader>${header}</oddHeader><oddFooter>&amp;CPage &amp;P of &amp;N</oddFooter><firstHeader>${header}</firstHeader>`;
  const file = withParts(xlsx({ A: number("A1", 7) }), {
    [SHEET]: (xml) => xml.replace("</sheetData>", (end) => `${end}<headerFooter>${margins}</headerFooter>`),
  });
  expect((await read("a.xlsx", file)).markdown).toMatch(/--- \|\n\n<!-- page header -->\n\nDRAFT R&D, in 1,000s$/);
});
