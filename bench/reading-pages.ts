import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface SamplePage {
  name: string;
  url: string;
  html: string;
}

export function corpusPages(corpus: string): SamplePage[] {
  const folder = join(corpus, "html");
  const urls: Record<string, string> = JSON.parse(readFileSync(join(folder, "urls.json"), "utf8"));
  return readdirSync(folder)
    .filter((file) => file.endsWith(".html"))
    .map((file) => {
      const name = file.slice(0, -".html".length);
      return {
        name,
        url: urls[name] ?? urls[file] ?? "https://example.com/",
        html: readFileSync(join(folder, file), "utf8"),
      };
    });
}

/** A page of about this size. An article and a manual take different routes through the converter. */
export function generatedPage(kind: "article" | "manual", kilobytes: number): SamplePage {
  const prose = `<p>The tide rises twice a day, and the <a href="/gauge">gauge</a> reports <em>each</em> height to the
    harbour office, where the keeper writes it down, compares it with the table, and decides when to open the gate.</p>`;
  const reference = `<pre><code class="language-js"><span>const</span> level = <span>read</span>();\n</code></pre>
    <table><tr><th>Name</th><th>Unit</th></tr><tr><td><code>level</code></td><td>m</td></tr></table>`;
  const section = `<div><h2>Tides</h2>${prose.repeat(3)}${kind === "manual" ? reference : ""}</div>`;
  const links = '<li><a href="/elsewhere">Another page</a></li>'.repeat(50);
  const main = section.repeat(Math.ceil((kilobytes * 1024) / section.length));
  const html = `<!doctype html><html><head><title>Tides</title></head><body><nav><ul>${links}</ul></nav><main>${main}</main></body></html>`;
  return { name: kind, url: "https://example.com/tides", html };
}
