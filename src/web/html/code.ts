import { BLOCKS, childNodes, type DomElement, isElement, labelOf, names } from "./dom.ts";

const GUTTER = /(^|\s)(line-?nos?|line-?num(ber)?s?(-rows)?|[\w-]*-line-number|gutter|lnt?|lineno[\w-]*)(\s|$)/;
const PREFIXED_LANGUAGE =
  /(?:^|\s)(?:language-|lang-|highlight-(?:source-|text-)?|brush:\s*|src-)([\w+#]+(?:-session)?)/;
const NOT_A_LANGUAGE = names("default none text txt plain plaintext auto undefined null unknown nohighlight");
const BARE_LANGUAGES = names(`bash c clojure console cpp csharp css dart diff dockerfile elixir erlang go graphql groovy
  haskell hcl html http ini java javascript js json jsx julia kotlin lua makefile nix ocaml perl php powershell python
  r ruby rust scala sh shell sql swift toml ts tsx typescript xml yaml yml zig`);

/** Reduces each listing to a `<pre>` of plain text, with its language in `data-lang`. */
export function flattenCode(body: DomElement): void {
  for (const code of body.querySelectorAll("code")) {
    // Some sites lay a listing out with CSS alone.
    if (!code.closest("pre") && code.querySelector("br, div") && !code.querySelector("pre") && standsAlone(code)) {
      replaceWithListing(code, code);
    }
  }
  for (const pre of body.querySelectorAll("pre")) {
    if (!pre.querySelector("pre") && !pre.hasAttribute("data-flat")) replaceWithListing(numberedTable(pre) ?? pre, pre);
  }
}

function standsAlone(code: DomElement): boolean {
  if (code.parentElement?.localName !== "div") return false;
  return childNodes(code.parentElement).every((node) => node === code || !node.textContent.trim());
}

/** The one-row table in which a highlighter puts line numbers beside this listing. */
function numberedTable(pre: DomElement): DomElement | undefined {
  const cell = pre.closest("td");
  const [numbers, code, extra] = cell?.parentElement?.children ?? [];
  if (code !== cell || extra || !/^\s*\d[\d\s]*$/.test(numbers?.textContent ?? "")) return undefined;
  const table = pre.closest("table");
  return table?.querySelectorAll("tr").length === 1 ? table : undefined;
}

function replaceWithListing(replaced: DomElement, source: DomElement): void {
  const listing = source.ownerDocument.createElement("pre");
  listing.setAttribute("data-flat", "");
  listing.setAttribute("data-lang", languageOf(source, replaced) ?? "");
  listing.textContent = codeText(source);
  replaced.replaceWith(listing);
}

function codeText(pre: DomElement): string {
  const parts: string[] = [];
  let lineEnded = false;
  const endLine = (): void => {
    if (parts.length === 0 || parts.at(-1)?.endsWith("\n")) return;
    parts.push("\n");
    lineEnded = true;
  };
  const add = (text: string): void => {
    const rest = lineEnded ? text.replace(/^\n/, "") : text;
    lineEnded = false;
    if (rest) parts.push(rest);
  };
  const read = (parent: DomElement): void => {
    for (const node of childNodes(parent)) {
      if (!isElement(node)) add(node.textContent);
      else if (node.localName === "br") add("\n");
      else if (!isDecoration(node)) {
        const isBlock = BLOCKS.has(node.localName) && node.localName !== "td";
        const isLine = isBlock || /(^|\s)([\w-]*(code|token)-)?line(\s|$)/.test(node.getAttribute("class") ?? "");
        // Alternative versions of a listing, shown one at a time.
        if (parent === pre && node.localName === "code" && PREFIXED_LANGUAGE.test(labelOf(node))) endLine();
        const before = parts.length;
        read(node);
        if (isLine && parts.length === before && !node.nextSibling?.textContent.startsWith("\n")) parts.push("\n");
        else if (isLine) endLine();
      }
    }
  };
  read(pre);
  return parts.join("").replaceAll("\u00a0", " ").replace(/^\n+/, "").trimEnd();
}

function isDecoration(element: DomElement): boolean {
  if (element.localName === "button") return true;
  const classes = element.getAttribute("class") ?? "";
  if (/(^|\s)language-id(\s|$)/.test(classes)) return true;
  return GUTTER.test(classes) && /^[\d\s]*$/.test(element.textContent);
}

function languageOf(source: DomElement, outermost: DomElement): string | undefined {
  const holders = [source.querySelector("code"), source];
  for (let above = outermost.parentElement; above && holders.length < 5; above = above.parentElement)
    holders.push(above);
  for (const [distance, element] of holders.entries()) {
    if (!element) continue;
    const classes = (element.getAttribute("class") ?? "").toLowerCase();
    const isOwn = distance < 2 || /code|highlight/.test(labelOf(element));
    const attributes =
      distance < 2 ? ["data-lang", "data-language", "language", "lang"] : ["data-lang", "data-language"];
    const stated = attributes.map((name) => element.getAttribute(name)?.toLowerCase());
    const bare = isOwn ? classes.split(/\s+/).find((name) => BARE_LANGUAGES.has(name)) : undefined;
    const language = [PREFIXED_LANGUAGE.exec(classes)?.[1], ...stated, bare].find(
      (name) => name && /^[\w+#-]+$/.test(name) && !/^en(-|$)/.test(name),
    );
    if (language) return NOT_A_LANGUAGE.has(language) ? undefined : language;
  }
  return source.querySelector(".language-id")?.textContent.match(/^[\w+#-]+$/)?.[0];
}
