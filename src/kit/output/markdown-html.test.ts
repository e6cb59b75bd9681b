import * as fc from "fast-check";
import { DomUtils, parseDocument } from "htmlparser2";
import { expect, test } from "vitest";
import { markdownToHtml } from "./markdown-html.ts";

test("renders tables and highlights code, and shows raw HTML as text", () => {
  const html = markdownToHtml(
    "| a |\n|-|\n| x<br>y |\n\n```TS title=a\nconst a = 1;\n```\n\nA <b>tag</b> &amp; [link](https://a.test/?a&b)",
  );
  expect(html).toContain("<td>x<br>y</td>");
  expect(html).toContain('<span class="hljs-keyword">const</span>');
  expect(DomUtils.textContent(parseDocument(html))).toContain("A <b>tag</b> & link");
  expect(html).toContain('href="https://a.test/?a&#38;b"');
});

test("highlights a rare language, and leaves an unknown one as text", () => {
  expect(markdownToHtml("```hs\nimport Data.List\n```")).toContain('<span class="hljs-keyword">import</span>');
  expect(markdownToHtml("```nope\nimport <a>\n```")).toBe("<pre><code>import &#60;a&#62;</code></pre>\n");
});

test("no mix of Markdown and HTML yields an element that runs or loads anything", async () => {
  const pieces = [
    ...[
      "<script>",
      "</script>",
      "<code>",
      "<pre>",
      "<kbd>",
      "<img src=x onerror=a()>",
      "<img/src=x ",
      "<iframe ",
      "<!--",
      ">",
    ],
    ...[
      "[a](javascript:a())",
      "[a](file:///a)",
      "![a](a.png)",
      '![">](https://a.test/")',
      "<javascript:a>",
      "[r]",
      "[r]: data:a",
    ],
    ...["\n", "\n\n", "```", '```"><img ', "`", "*", "> ", "- [x] ", "|a|\n|-|\n|", "# ", '"', "text "],
  ];
  const markdown = fc.array(fc.constantFrom(...pieces), { maxLength: 12, size: "max" }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(markdown, (text) => {
      for (const { name, attribs } of DomUtils.findAll(() => true, parseDocument(markdownToHtml(text)).children)) {
        expect(name).toMatch(
          /^(a|p|br|hr|h\d|em|strong|pre|code|span|blockquote|[uo]l|li|input|t(able|head|body|[rhd]))$/,
        );
        expect(Object.keys(attribs).filter((key) => !/^(href|rel|class|type|checked|disabled)$/.test(key))).toEqual([]);
        expect(attribs.href ?? "#").toMatch(/^(https:|#)/);
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});
