import { expect, test } from "vitest";
import { links, openDocument, pptx, withParts } from "../fixtures/office.ts";
import { read } from "../fixtures/read.ts";

test("a slide keeps raised text, symbols and comments, and a hidden one is named", async () => {
  const runs =
    '10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r><a:r><a:rPr><a:latin typeface="Symbol"/></a:rPr><a:t> m';
  const file = withParts(pptx([runs]), {
    "ppt/slides/slide0.xml": (xml) => xml.replace("<p:sld ", '<p:sld show="0" '),
    "ppt/slides/_rels/slide0.xml.rels": links([["comments", "../comments/comment1.xml"]]),
    "ppt/comments/comment1.xml": "<p:cmLst><p:cm><p:text>Source?</p:text></p:cm></p:cmLst>",
  });
  expect(await read("a.pptx", file)).toEqual({
    markdown: "<!-- slide 1 -->\n\n10⁶ µ\n\n{>>Source?<<}",
    notes: "Slides that are hidden in the show: 1.",
  });
});

test("OpenDocument keeps raised text, changes, comments and headers", async () => {
  const styles =
    '<style:style style:name="T1" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>';
  const changes = `<text:tracked-changes><text:changed-region text:id="a"><text:deletion><text:p>30</text:p></text:deletion></text:changed-region>
    <text:changed-region text:id="b"><text:insertion/></text:changed-region></text:tracked-changes>`;
  const change =
    '<text:change text:change-id="a"/><text:change-start text:change-id="b"/>60<text:change-end text:change-id="b"/>';
  const comment = "<office:annotation><text:p>Why?</text:p></office:annotation>";
  const body = `${changes}<text:p>10<text:span text:style-name="T1">6</text:span> in ${change}${comment}</text:p>`;
  const { markdown } = await read(
    "a.odt",
    openDocument("text", body, styles, "<style:header><text:p>Draft</text:p></style:header>"),
  );
  expect(markdown).toBe("10⁶ in {--30--}{++60++}{>>Why?<<}\n\n<!-- page header -->\n\nDraft");
});

test("OpenDocument slides are numbered", async () => {
  const slide = (text: string) =>
    `<draw:page><draw:frame><draw:text-box><text:p>${text}</text:p></draw:text-box></draw:frame></draw:page>`;
  const file = openDocument("presentation", `${slide("One")}<draw:page/>${slide("Three")}`);
  expect((await read("a.odp", file, { pages: 3 })).markdown).toBe("<!-- slide 3 -->\n\nThree");
});

test("RTF keeps raised text, symbols, changes, ticks and footers", async () => {
  const fonts = String.raw`{\fonttbl{\f0\froman Times;}{\f1\ftech Symbol;}}`;
  const box = String.raw`{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}}`;
  const text = String.raw`10\super 6\nosupersub  and 50 {\f1 m}g in {\deleted 30}{\revised 60} caf\u233?`;
  const { markdown } = await read(
    "a.rtf",
    String.raw`{\rtf1\ansi${fonts}{\footer Ref 77\par}\pard ${text} ${box}\par}`,
  );
  expect(markdown).toBe("<!-- page footer --> Ref 77\n\n10⁶ and 50 µg in {--30--}{++60++} café ☒");
});
