import { expect, test } from "vitest";
import { docx } from "../fixtures/office.ts";
import { read } from "../fixtures/read.ts";

const run = (text: string, properties = "") =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const paragraph = (content: string, properties = "") => `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;
const raised = '<w:vertAlign w:val="superscript"/>';
const box = (state: string) =>
  `<w:r><w:fldChar w:fldCharType="begin"><w:ffData>${state}</w:ffData></w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>`;

test.each([
  ["10⁶", run("10") + run("6", raised)],
  ["10⁻¹²", run("10") + run("-1", raised) + run("2", '<w:rStyle w:val="Up"/>')],
  ["10³", run("10") + run("3", '<w:position w:val="5"/>')],
  ["H₂O", run("H") + run("2", '<w:vertAlign w:val="subscript"/>') + run("O")],
  ["2<sup>n</sup>", run("2") + run("n", raised)],
  ["3-5", `${run("3")}<w:r><w:noBreakHyphen/></w:r>${run("5")}`],
  ["50 µg", run("50 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g")],
  ["≥5", `<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>${run("5")}`],
  ["☒ Paid", `<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>${run(" Paid")}`],
  ["(Webdings sign 33)", '<w:r><w:sym w:font="Webdings" w:char="F021"/></w:r>'],
  ["☒ Yes", box('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>') + run(" Yes")],
  ["☐ No", box('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>') + run(" No")],
  ["Blue", box('<w:ddList><w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/></w:ddList>')],
  ["Fee [hidden: 40]", run("Fee ") + run("40", "<w:vanish/>")],
])("prints %s", async (expected, runs) => {
  const styles = `<w:style w:styleId="Up"><w:rPr>${raised}</w:rPr></w:style>`;
  expect(await read("a.docx", docx(paragraph(runs), { styles }))).toEqual({ markdown: expected, notes: "" });
});

const level = (depth: number, format: string, text: string, more = "") =>
  `<w:lvl w:ilvl="${depth}"><w:start w:val="1"/><w:numFmt w:val="${format}"/>${more}<w:lvlText w:val="${text}"/></w:lvl>`;
const listed = (text: string, list: number, depth = 0) =>
  paragraph(run(text), `<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${list}"/></w:numPr>`);
const numbering = `<w:abstractNum w:abstractNumId="0">${level(0, "decimal", "%1.")}
  ${level(1, "decimal", "%1.%2", '<w:pStyle w:val="H2"/>')}${level(2, "lowerRoman", "(%3)")}</w:abstractNum>
  <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
  <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>`;

test.each([
  ["the list names the style", "", numbering],
  [
    "the style names its level",
    '<w:pPr><w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr></w:pPr>',
    numbering.replace(/<w:pStyle.*?>/, ""),
  ],
])("clauses keep their numbers when %s", async (_how, ownLevel, numbering) => {
  const styles = `<w:style w:type="paragraph" w:styleId="H1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
    <w:style w:type="paragraph" w:styleId="H2"><w:name w:val="heading 2"/><w:basedOn w:val="H1"/>${ownLevel}</w:style>`;
  const heading = (text: string, style: string) => paragraph(run(text), `<w:pStyle w:val="${style}"/>`);
  const body = [
    heading("Scope", "H1"),
    heading("Terms", "H2"),
    listed("one", 1, 2),
    listed("two", 1, 2),
    heading("Fees", "H2"),
    heading("End", "H1"),
  ];
  const { markdown } = await read("a.docx", docx(body.join(""), { styles, numbering }));
  expect(markdown).toBe("# 1. Scope\n\n## 1.1 Terms\n\n- (i) one\n- (ii) two\n\n## 1.2 Fees\n\n# 2. End");
});

test("a list nests, and starts again where it is told to", async () => {
  const body = listed("a", 1) + listed("b", 1, 1) + listed("c", 2) + listed("d", 2);
  expect((await read("a.docx", docx(body, { numbering }))).markdown).toBe("1. a\n    - 1.1 b\n7. c\n8. d");
});

test("pending changes, comments, headers and footers are shown as such", async () => {
  const change = `<w:del w:id="1"><w:r><w:delText>30</w:delText></w:r></w:del><w:ins w:id="2">${run("60")}</w:ins>`;
  const body = paragraph(`${run("Pay in ")}${change}${run(" days")}<w:r><w:commentReference w:id="5"/></w:r>`);
  const comments = `<w:comment w:id="5" w:author="Ann">${paragraph(run("Too long"))}</w:comment>`;
  const parts = { comments, header1: paragraph(run("Draft")), footer1: paragraph(run("Ref 77")) };
  const { markdown, notes } = await read("a.docx", docx(body, parts));
  expect(markdown.split("\n\n")).toEqual([
    "Pay in {--30--}{++60++} days{>>Ann: Too long<<}",
    "<!-- page header -->",
    "Draft",
    "<!-- page footer -->",
    "Ref 77",
  ]);
  expect(notes).toContain("Tracked changes are pending");
});

test("a pending change inside a comment is shown as such", async () => {
  const change = `<w:del w:id="1"><w:r><w:delText>30</w:delText></w:r></w:del><w:ins w:id="2">${run("60")}</w:ins>`;
  const comments = `<w:comment w:id="5">${paragraph(change)}</w:comment>`;
  const { markdown } = await read("a.docx", docx(paragraph(run("Pay")), { comments }));
  expect(markdown).toContain("{>>{--30--}{++60++}<<}");
});

test("text in an element that the engine does not know is put back", async () => {
  const { markdown } = await read(
    "a.docx",
    docx(`${paragraph(run("Known"))}<w:novel>${paragraph(run("Owed 512"))}</w:novel>`),
  );
  expect(markdown).toBe("Known\n\n<!-- also here, place unknown -->\nOwed 512");
});

test("text under a merged cell stays in its row, as hidden", async () => {
  const cell = (text: string, merge = "") => `<w:tc><w:tcPr>${merge}</w:tcPr>${paragraph(run(text))}</w:tc>`;
  const rows = [cell("A", '<w:vMerge w:val="restart"/>') + cell("1"), cell("Old", "<w:vMerge/>") + cell("2")];
  const { markdown } = await read("a.docx", docx(`<w:tbl><w:tr>${rows.join("</w:tr><w:tr>")}</w:tr></w:tbl>`));
  expect(markdown).toBe("| A | 1 |\n| --- | --- |\n| [hidden: Old] | 2 |");
});

test("text that its paragraph's style hides is marked, unless the run shows itself", async () => {
  const styles = `<w:style w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style>
    <w:style w:styleId="Guide"><w:basedOn w:val="Aside"/></w:style>`;
  const runs = `<w:r><w:t>Offer 40</w:t></w:r>${run(" or 60", '<w:vanish w:val="0"/>')}`;
  const body = paragraph(runs, '<w:pStyle w:val="Guide"/>') + paragraph(run("Signed"));
  expect((await read("a.docx", docx(body, { styles }))).markdown).toBe("[hidden: Offer 40] or 60\n\nSigned");
});

test("a row that is pending as a whole is marked once, however that is stored", async () => {
  const row = (content: string, change = "") =>
    `<w:tr><w:trPr>${change && `<w:${change} w:id="1"/>`}</w:trPr><w:tc>${paragraph(content)}</w:tc><w:tc>${paragraph("")}</w:tc></w:tr>`;
  const rows = [
    row(run("Fee")),
    row(run("30"), "del"),
    row(run("60"), "ins"),
    row(`<w:del w:id="2">${run("90")}</w:del>`, "del"),
    row(run("5")),
  ];
  const { markdown, notes } = await read("a.docx", docx(`<w:tbl>${rows.join("")}</w:tbl>`));
  expect(markdown.match(/[^\s|]*\d[^\s|]*/g)).toEqual(["{--30--}", "{++60++}", "{--90--}", "5"]);
  expect(notes).toContain("Tracked changes are pending");
});
