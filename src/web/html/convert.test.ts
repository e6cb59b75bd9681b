import { describe, expect, test } from "vitest";
import { htmlToMarkdown } from "./convert.ts";

const url = "https://example.com/a/page";
const convert = (html: string, full = false) => htmlToMarkdown(html, { url, full });
const sentences = (topic: string, count: number) =>
  `<p>This paragraph is about ${topic}, and it runs on, as real prose does, for long enough to count.</p>`.repeat(
    count,
  );

test.each([
  ["no tags", "plain words", "plain words"],
  ["nothing", "", ""],
  ["no html or body", "<title>T</title><p>one<p>two", "# T\n\none\n\ntwo"],
  ["text after the end", "<HTML><BODY><P>a</P></BODY></HTML><p>b", "a\n\nb"],
  ["a row outside a table", "<tr><td>a</td><td>b</td></tr>", "a\n\nb"],
  ["a definition list", "<dl><dt>Term<dd>Meaning</dl>", "**Term**\n\nMeaning"],
  ["touching code spans", "<code>a</code><code>b`c</code>", "`a` `` b`c ``"],
  ["a heading in a link", '<a href="b"><h2>Card</h2><p>Text</p></a>', "## [Card](https://example.com/a/b)\n\nText"],
  ["heading anchors", '<h2><a href="#x">Use</a> it<a href="#x">¶</a></h2>', "## Use it"],
  [
    "a base URL",
    '<base href="/v2/"><a href="x">x</a> <a href="javascript:go()">y</a>',
    "[x](https://example.com/v2/x) y",
  ],
  ["space inside emphasis", "a<b> b </b>c", "a **b** c"],
  [
    "text that looks like markup",
    "snake_case __init__ a * b &lt;div&gt;<p># no",
    "snake_case \\__init__ a * b \\<div>\n\n\\# no",
  ],
  ["powers", "10<sup>3</sup>", "10^3"],
  ["formulas", '<math alttext="x_1"><mi>x</mi></math><span aria-hidden="true">x1</span> is it', "$x_1$ is it"],
  ["an inlined image", '<img alt="Chart" src="data:image/png;base64,AAAA">', "![Chart]()"],
  [
    "nested lists",
    '<ol start="3"><li>a<ul><li>b</ul><li><pre>c\n\nd</pre></ol>',
    "3. a\n   - b\n4. ```\n   c\n\n   d\n   ```",
  ],
  [
    "spans of rows and columns",
    '<table><tr><th>A<th>B<th>C<tr><td rowspan="2">x<td colspan="2">a|b<tr><td>1<td><p>2<p>3</table>',
    "| A | B | C |\n| --- | --- | --- |\n| x | a\\|b |  |\n| x | 1 | 2<br>3 |",
  ],
  [
    "a language on a wrapper",
    '<div class="highlight-python"><div><pre><b>if</b> x:<br>  y</pre></div></div>',
    "```python\nif x:\n  y\n```",
  ],
  [
    "lines as elements",
    '<pre data-language="ts"><div>a</div><div></div><div>b</div><button>Copy</button></pre>',
    "```ts\na\n\nb\n```",
  ],
  [
    "lines with newlines",
    '<pre><span class="line">a</span>\n<span class="line"></span>\n<span class="line">b</span></pre>',
    "```\na\n\nb\n```",
  ],
  ["line numbers", '<table><tr><td><pre>1\n2</pre><td><pre class="lang-c">a\nb</pre></table>', "```c\na\nb\n```"],
  [
    "two versions of a listing",
    '<pre><code class="lang-js">a</code><code class="lang-ts">b</code></pre>',
    "```js\na\nb\n```",
  ],
  ["a listing with no pre", "<div> <code>a<br>b</code> </div>", "```\na\nb\n```"],
  ["a one-row notice", "<table><tr><td><i></i><td>Mind the tide.</table>", "Mind the tide."],
  ["a fence in a listing", "<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"],
  [
    "a closed tab",
    "<p>Install it like this.</p><div hidden><pre>b</pre></div><p hidden>no",
    "Install it like this.\n\n```\nb\n```",
  ],
])("converts %s", (_name, html, markdown) => {
  expect(convert(html).markdown).toBe(markdown);
});

describe("extraction", () => {
  const frame = (main: string) => `<nav><a href="/">Pricing</a></nav>${main}<footer>Copyright</footer>`;

  test("documentation keeps short sections, whatever their ids", () => {
    const main = `<main><h1>API</h1>${sentences("calls", 3)}<section id="comments"><h2>Comments</h2><pre># x</pre></section></main>`;
    const { markdown, notes } = convert(frame(main));
    expect(markdown).toMatch(/^# API.*## Comments\n\n```\n# x\n```$/s);
    expect(notes).toEqual([]);
  });

  test("says what it left out, and full has it", () => {
    const html = frame(
      `<article>${sentences("tides", 10)}</article><div id="comments">${sentences("opinions", 8)}</div>`,
    );
    const { markdown, notes } = convert(html);
    expect(markdown).toContain("tides");
    expect(markdown).not.toMatch(/opinions|Pricing|Copyright/);
    expect(notes).toEqual([expect.stringMatching(/left out: 4\d% of the page's prose. Use full/)]);
    expect(convert(html, true).markdown).toMatch(/Pricing.*opinions.*Copyright/s);
  });

  test("a thread keeps every post", () => {
    const posts = `<div class="post">${sentences("asking", 9)}</div><div class="comments">${sentences("answering", 1)}</div>`;
    expect(htmlToMarkdown(frame(posts), { url: "https://example.com/threads/1" }).markdown).toMatch(
      /asking.*answering/s,
    );
  });

  test("a page of nothing but navigation is kept", () => {
    expect(convert('<nav><a href="/a">Guide</a></nav>').markdown).toBe("[Guide](https://example.com/a)");
  });

  test("an empty page says why", () => {
    expect(convert('<div id="root"></div><script src="a.js"></script>').notes[0]).toContain("JavaScript");
    expect(convert('<meta http-equiv="refresh" content="0; url=../b">').notes[0]).toContain("https://example.com/b");
  });

  test("deep nesting is flattened, and refused past the limit", () => {
    expect(convert(`${"<div>".repeat(5000)}deep`).markdown).toBe("deep");
    expect(() => convert("<div>".repeat(20_000))).toThrow("nested more than 10000 levels");
  });
});
