import { expect, test } from "vitest";
import { serve, startPi } from "../../../test/harness/index.ts";
import { htmlToMarkdown } from "../html/convert.ts";

const prose = (topic, count = 4) =>
  `<p>The ${topic} rises twice a day, and the harbour master writes down its height each time.</p>`.repeat(count);
const article = (beside) =>
  `<title>Pump</title><main><article><h1>Pump</h1>${prose("tide", 12)}</article></main>${beside}`;
const notesOf = (html, full) => htmlToMarkdown(html, { url: "https://a.test/pump", full }).notes.join(" ");

test.for([
  ["<aside><p>Price</p><p>$49<sup>99</sup></p><p>Out of stock</p></aside>", '"Price $49 99 Out of stock"'],
  ['<div class="buy"><span>Now 1.299,00 €</span></div>', '"Now 1.299,00 €"'],
  ["<aside>Now <s>£99</s> £79</aside>", '"Now ~~£99~~ £79"'],
  ["<div>Sold out</div>", '"Sold out"'],
  ["<p>Only 2 left in stock</p>", '"Only 2 left in stock"'],
  ['<div role="alert">Recalled</div>', '"Recalled"'],
  ["<div><table><tr><td>Weight</td><td>2 kg</td></tr></table></div>", '"Weight 2 kg"'],
])("a fact beside the article is quoted: %s", ([beside, quoted]) => {
  expect([notesOf(article(beside)), notesOf(article(beside), true)]).toEqual([expect.stringContaining(quoted), ""]);
});

test("links, footers and what the article keeps raise no note", () => {
  const beside = '<aside><a href="/a">Hose, $5</a></aside><footer>From $1 a week</footer>';
  expect(notesOf(article(beside).replace("</article>", "<p>It costs $49.</p></article>"))).toBe("");
});

test("a price is not taken for the start of another", () => {
  expect(notesOf(article("<aside>$19</aside>").replace("</article>", "<p>It was $199.</p></article>"))).toContain(
    '"$19"',
  );
});

test("a fragment gives its section of a long page", async () => {
  const long = `<main><h1>Manual</h1>${prose("sea", 200)}
    <h2><a id="user-content-réglage" href="#réglage">¶</a>Set-up</h2>${prose("SETUP")}<h3>More</h3><pre># no heading\nMORE</pre>
    <h2>Other</h2>${prose("OTHER")}<dl><dt id="pump.start">start()</dt><dd>STARTS it.</dd></dl><h2>End</h2></main>
    <div class="comments"><div id="comment-7"><p>COMMENTED here.</p></div></div>`;
  const pages = {
    "/long": ["text/html", long],
    "/short": ["text/html", `<h1>Short</h1><h2 id="b">B</h2><p>text</p>`],
    "/a.md": ["text/markdown", `# Manual\n${"sea\n".repeat(4000)}## Set-up, at last\nSETUP\n## Other\nOTHER\n`],
  };
  const site = await serve(({ url }, response) =>
    response.writeHead(200, { "content-type": pages[url][0] }).end(pages[url][1]),
  );
  const { pi } = await startPi();
  const fetch = async (path) => (await pi.tool("fetch", { url: site + path })).text;
  const wordsAt = async (path) => [
    ...new Set((await fetch(path)).match(/\b(sea|SETUP|MORE|OTHER|STARTS|COMMENTED)\b/g)),
  ];
  expect(await wordsAt("/long#r%C3%A9glage")).toEqual(["SETUP", "MORE"]);
  expect(await wordsAt("/long#pump.start")).toEqual(["STARTS"]);
  expect(await wordsAt("/long#comment-7")).toEqual(["COMMENTED"]);
  expect(await wordsAt("/a.md#set-up-at-last")).toEqual(["SETUP"]);
  expect(await fetch("/long#réglage")).toMatch(
    /Note: This is the section at #réglage, lines \d+-\d+ of \d+.*\n## Set-up\n/s,
  );
  expect(await fetch("/long#absent")).toMatch(/Nothing in this text is named #absent.*# Manual/s);
  expect(await fetch("/short#b")).toContain("# Short\n\n## B\n\ntext");
});
