import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { makeHome } from "../../../test/harness/index.ts";
import { convertDocument, type PdfEngine } from "./convert.ts";
import { docx, pptx, xlsx } from "./fixtures/office.ts";
import { describePages, selectPages } from "./pages.ts";
import { extractPdf } from "./pdf/extract.ts";
import { samplePdf } from "./sample-pdf.ts";
import { joinSplitColumns } from "./tables.ts";

const locked = readFileSync(join(import.meta.dirname, "fixtures/locked.pdf"));
const prose = (text: string) => [
  { text },
  { text: "The tide rises twice a day, and the harbour master notes each height." },
];
const threePages = samplePdf([prose("First page."), prose("Second page."), prose("Third page.")]);

async function convert(name: string, content: string | Uint8Array, options = {}, engine: PdfEngine = "builtin") {
  return convertDocument({ path: (await makeHome()).write(name, content), ...options }, engine);
}

async function putOnPath(name: string, script: string) {
  const home = await makeHome();
  chmodSync(home.write(name, `#!/bin/sh\n${script}`), 0o755);
  vi.stubEnv("PATH", home.project + delimiter + process.env.PATH);
  return home;
}

afterEach(() => void vi.unstubAllEnvs());

describe("pages", () => {
  test.each([
    ["2", "2"],
    [" 4 - 5, 1;2 ", "1-2, 4-5"],
    ["3-", "3-5"],
    ["4–99999999999", "4-5"],
    ["", "1-5"],
  ])("%j selects %s", (selection, expected) => {
    expect(describePages(selectPages(selection, 5, "page"))).toBe(expected);
  });

  test.each(["0", "3-1", "two", "1.5"])("%j is refused", (selection) => {
    expect(() => selectPages(selection, 5, "page")).toThrow("is not a range of pages");
  });
});

describe("PDF", () => {
  test("marks the chosen pages, and names a page that is not there", async () => {
    const { markdown, headers } = await convert("a.PDF", threePages, { pages: "2-3" });
    expect(markdown).toMatch(/^<!-- page 2 -->[\s#]+Second page.*<!-- page 3 -->[\s#]+Third page/s);
    expect(markdown.match(/The tide rises/g), "a line that every page repeats is kept").toHaveLength(2);
    expect(headers.Document).toBe("PDF, 3 pages, showing 2-3");
    await expect(convert("a.pdf", threePages, { pages: 4 })).rejects.toThrow("It has 3 pages, so there is no page 4.");
  });

  test("mends listings, headings at body size and broken words", async () => {
    const page = [
      { text: "A self-locking gate holds the water back, and the keeper records every measure-" },
      { text: "ment in the book. Nobody needs to stay through the night, as the gate is self-" },
      { text: "locking and the basin fills slowly enough for the morning shift to see to it." },
      { text: "Opening the gate", font: "bold", drop: 24 },
      { text: "The keeper runs this program from the hut when the two levels are the same:" },
      { text: "if level == 0:", font: "code", drop: 24 },
      { text: "gate.open(2 * 3)", font: "code", x: 72 + 4 * 6.6 },
      { text: "After that the boats may pass in either direction until the tide turns again.", drop: 24 },
    ] as const;
    const { markdown } = await convert("a.pdf", samplePdf([page]));
    expect(markdown).toContain("every measurement in the book");
    expect(markdown).toContain("the gate is self-locking and");
    expect(markdown).toMatch(/^#+ Opening the gate$/m);
    expect(markdown).toContain("same:\n\n```\nif level == 0:\n    gate.open(2 * 3)\n```\n\nAfter that");
  });

  test("joins a column that was split in two", () => {
    expect(
      joinSplitColumns([
        ["Port", "Depth", ""],
        ["North", "", "4"],
        ["South", "11", ""],
      ]),
    ).toEqual([
      ["Port", "Depth"],
      ["North", "4"],
      ["South", "11"],
    ]);
  });

  test("reports scanned pages, and refuses a file of nothing else", async () => {
    const { headers } = await convert("a.pdf", samplePdf([prose("Typed."), "scan", "scan"]), { takesImages: true });
    expect(headers.Note).toEqual([
      "Scanned pages left out: 2-3.",
      "To see a page, call doc_to_md with pages and image: true.",
    ]);
    await expect(convert("a.pdf", samplePdf(["scan"]))).rejects.toThrow(/only scanned images.*OCR/);
  });

  test("opens an encrypted file only with its password", async () => {
    await expect(convert("a.pdf", locked)).rejects.toThrow("It is encrypted. Give its password");
    await expect(convert("a.pdf", locked, { password: "guess" })).rejects.toThrow("that password is wrong");
    expect((await convert("a.pdf", locked, { password: "harbour" })).markdown).toContain("The lock gates open");
  });

  test("the fallback engine keeps pages and passwords", async () => {
    const job = { path: "a.pdf", fallbackReason: "No binary." };
    expect(await extractPdf(threePages, { ...job, pages: "2" })).toMatchObject({
      engine: "unpdf",
      fallbackReason: "No binary.",
      parts: [{ number: 2, markdown: expect.stringContaining("Second page.") }],
    });
    await expect(extractPdf(locked, job)).rejects.toThrow("encrypted");
    expect((await extractPdf(locked, { ...job, password: "harbour" })).parts[0]?.markdown).toContain("lock gates");
  });

  test("stops at the time limit, and names a bad one", async () => {
    vi.stubEnv("PI_DOC_TO_MD_CONVERT_TIMEOUT_MS", "1");
    const long = samplePdf(Array.from({ length: 2000 }, () => prose("Again.")));
    await expect(convert("a.pdf", long)).rejects.toThrow("did not finish within 0.001 s. Ask for fewer pages");
    vi.stubEnv("PI_DOC_TO_MD_CONVERT_TIMEOUT_MS", "soon");
    await expect(convert("a.pdf", threePages)).rejects.toThrow('PI_DOC_TO_MD_CONVERT_TIMEOUT_MS is "soon"');
  });
});

describe("Office", () => {
  const run = (text: string, font = "Arial") =>
    `<w:r><w:rPr><w:rFonts w:ascii="${font}"/></w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
  const math = (text: string) => `<m:r><m:t>${text}</m:t></m:r>`;

  test("Word keeps equations and monospaced listings", async () => {
    const square = `<m:sSup><m:e>${math("t")}</m:e><m:sup>${math("2")}</m:sup></m:sSup>`;
    const equation = `<m:oMath>${math("h&lt;")}<m:f><m:num>${square}</m:num><m:den>${math("g")}</m:den></m:f></m:oMath>`;
    const paragraphs = [
      run("Height ") + equation,
      run("if a &lt; b:", "Consolas"),
      run("  go(*c)", "Consolas"),
      run("End."),
    ];
    const { markdown } = await convert("a.docx", docx(paragraphs.map((xml) => `<w:p>${xml}</w:p>`).join("")));
    expect(markdown).toBe("Height $h<\\frac{t^2}{g}$\n\n```\nif a < b:\n  go(*c)\n```\n\nEnd.");
  });

  test("a slide keeps its equation, not the picture of it", async () => {
    const equation = `<a14:m><m:oMath xmlns:m="m">${math("v=at")}</m:oMath></a14:m>`;
    const shape = `<p:sp><p:txBody><a:p>${equation}</a:p></p:txBody></p:sp>`;
    const choice = `<mc:AlternateContent xmlns:mc="mc"><mc:Choice Requires="a14">${shape}</mc:Choice></mc:AlternateContent>`;
    expect((await convert("a.pptx", pptx(["Speed"], choice))).markdown).toBe("<!-- slide 1 -->\n\nSpeed\n\n$v=at$");
  });

  test("slides are numbered, blank ones included", async () => {
    const { markdown } = await convert("a.pptx", pptx(["One", "", "Three"]), { pages: "2-3" });
    expect(markdown).toBe("<!-- slide 2 -->\n\n<!-- slide 3 -->\n\nThree");
  });

  test("cells read as the sheet displays them", async () => {
    const cells = [1234.5, 0.256, 45000, -7, 42].map(
      (value, i) => `<c r="${"ABCDE"[i]}1" s="${i + 1}"><v>${value}</v></c>`,
    );
    const rows = `<row r="1">${cells.join("")}<c r="F1"><f>IF(A1&lt;2,1,0)</f></c></row>`;
    const formats = ['"$"#,##0.00', "0.0%", 14, "0;(0)", '00000" kg"'];
    const { markdown, headers } = await convert("a.xlsx", xlsx({ Blank: "", Costs: rows }, formats), { pages: "2" });
    expect(markdown).toContain(
      "<!-- sheet 2 -->\n\n## Costs\n\n| $1,234.50 | 25.6% | 2023-03-15 | (7) | 00042 kg | =IF(A1<2,1,0) |\n| ---",
    );
    expect(headers.Note).toEqual(["Shown as written, having no saved result: 1 formula."]);
    const mac = await convert("a.xlsx", xlsx({ Costs: rows }, formats, 'date1904="1"'));
    expect(mac.markdown).toMatch(/## Costs.*2027-03-16/s);
  });

  test("a misnamed document is read as what it is", async () => {
    const { markdown, headers } = await convert("a.pdf", pptx(["One"]));
    expect(markdown).toContain("One");
    expect(headers.Note).toEqual(["The file is named .pdf but is PPTX, and was read as that."]);
  });
});

const ole = Buffer.from("d0cf11e0a1b11ae1".padEnd(2048, "0"), "hex");

test.each([
  ["a.pdf", "Just notes.", "is named .pdf but is plain text"],
  ["a.pdf", "<!DOCTYPE html><p>Sign in", "is named .pdf but is HTML"],
  ["a.pdf", "", "The file is empty"],
  ["a.pdf", threePages.subarray(0, 90), "damaged PDF"],
  ["a.docx", docx("<w:p/>").subarray(0, 300), "damaged"],
  ["a.docx", Buffer.concat([ole, Buffer.from("EncryptedPackage", "utf16le")]), "encrypted Office file"],
])("a bad %s gets an accurate message (%#)", async (name, content, message) => {
  await expect(convert(name, content)).rejects.toThrow(message);
});

describe("outside programs, played by scripts", () => {
  test("pymupdf4llm runs through uv, with the pinned version and the password off the command line", async () => {
    const home = await putOnPath(
      "uv",
      `echo "$@" >> "$0.args"; cat >> "$0.input"; echo notice; echo '["# From Python"]'`,
    );
    vi.stubEnv("PI_DOC_TO_MD_PYMUPDF_VERSION", "1.2.3");
    const { markdown, headers } = await convert("a.pdf", locked, { password: "harbour" }, "pymupdf4llm");
    expect([markdown, headers.Engine]).toEqual(["<!-- page 1 -->\n\n# From Python", "pymupdf4llm"]);
    expect(home.read("uv.args")).toContain("--with pymupdf4llm==1.2.3 --python 3.14");
    expect(home.read("uv.args")).not.toContain("harbour");
    expect(JSON.parse(home.read("uv.input"))).toMatchObject({ pages: [1], password: "harbour" });
  });

  test("when uv fails, the built-in engine stands in and says why", async () => {
    await putOnPath("uv", "echo 'error: no network' >&2; exit 2");
    const { markdown, headers } = await convert("a.pdf", threePages, {}, "pymupdf4llm");
    expect(markdown).toContain("Third page.");
    expect(headers).toMatchObject({
      Engine: "pdf-inspector",
      "Fallback-Reason": expect.stringContaining("no network"),
    });
  });

  test("LibreOffice is tried on an old file that the built-in reader cannot read", async () => {
    const home = await putOnPath("soffice", 'cp "$0.pptx" "$6/a.$4"');
    home.write("soffice.pptx", pptx(["Rescued"]));
    const { markdown, headers } = await convert("a.ppt", ole);
    expect([markdown, headers.Engine]).toEqual(["<!-- slide 1 -->\n\nRescued", "LibreOffice and anydoc"]);
  });
});
