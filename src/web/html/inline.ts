import { codeSpan } from "../../kit/output/markdown.ts";
import { BLOCKS, childNodes, type DomElement, type DomNode, isElement, names, squeeze } from "./dom.ts";

const CODE = names("code kbd samp tt");
const MARKS = new Map(Object.entries({ b: "**", strong: "**", i: "*", em: "*", s: "~~", del: "~~", strike: "~~" }));

/** Escapes only what Markdown would misread, so that `snake_case` and `a < b` can still be searched for. */
export function escapeText(text: string): string {
  return text.replace(
    /`|\*(?! )|(?<! )\*|\\(?=[!-/:-@[-`{-~])|<(?=[a-z/!])|\](?=\()|(?<![\p{L}\p{N}_])_(?=\w*_\b)/giu,
    "\\$&",
  );
}

/** The link's absolute target, ready for parentheses; undefined when it leads nowhere. */
export function targetOf(reference: string | null, baseUrl: string): string | undefined {
  const url = reference?.trim() && reference !== "#" ? URL.parse(reference, baseUrl) : null;
  if (!url || /^(javascript|data|blob|about):/.test(url.protocol)) return undefined;
  return /^[^() ]*(\([^() ]*\)[^() ]*)?$/.test(url.href) ? url.href : `<${url.href}>`;
}

/** A run of text and inline elements. A newline in the result stands for a `<br>`. */
export function renderInline(nodes: Iterable<DomNode>, baseUrl: string, within = ""): string {
  const parts: string[] = [];
  for (const node of nodes) {
    const part = isElement(node)
      ? renderElement(node, baseUrl, within)
      : escapeText(node.textContent.replace(/\s+/g, " ").replace(/[\u00ad\u200b]/g, ""));
    // Touching code spans would read as one span with backticks in it.
    if (part.startsWith("`") && parts.at(-1)?.endsWith("`")) parts.push(" ");
    if (part) parts.push(part);
  }
  return parts.join("");
}

function renderElement(element: DomElement, baseUrl: string, within: string): string {
  const name = element.localName.toLowerCase();
  const inner = (mark = ""): string => renderInline(childNodes(element), baseUrl, `${within} ${mark} `);
  if (name === "br") return "\n";
  if (name === "math") return element.textContent;
  if (name === "img") return renderImage(element, baseUrl);
  if (name === "input") {
    if (element.getAttribute("type") !== "checkbox" || !element.closest("li")) return "";
    return element.hasAttribute("checked") ? "[x] " : "[ ] ";
  }
  if (CODE.has(name) || name === "pre") {
    const links = element.querySelectorAll("a");
    const code = wrap(element.textContent.replace(/\s+/g, " "), codeSpan);
    const isAllLink = links.length === 1 && links[0]?.textContent === element.textContent;
    return isAllLink && links[0] ? linked(code, links[0], baseUrl) : code;
  }
  if (name === "a") return within.includes(" a ") ? inner() : linked(inner("a"), element, baseUrl);
  if (name === "sup" || name === "sub") {
    const sign = name === "sup" ? "^" : "_";
    return wrap(inner(), (text) =>
      text.startsWith("[") ? text : /^\w+$/.test(text) ? sign + text : `${sign}(${text})`,
    );
  }
  const mark = MARKS.get(name);
  if (mark && !within.includes(` ${mark} `)) return wrap(inner(mark), (text) => `${mark}${text}${mark}`);
  const text = renderInline(childNodes(element), baseUrl, within);
  return BLOCKS.has(name) || name === "button" ? ` ${text} ` : text;
}

function linked(text: string, link: DomElement, baseUrl: string): string {
  const target = targetOf(link.getAttribute("href"), baseUrl);
  return target ? wrap(text, (label) => `[${squeeze(label)}](${target})`) : text;
}

/** An image with no description tells a reader nothing, and its address costs tokens. */
function renderImage(image: DomElement, baseUrl: string): string {
  const alt = escapeText(squeeze(image.getAttribute("alt") ?? "")).replace(/(?<!\\)[[\]]/g, "\\$&");
  const source = targetOf(image.getAttribute("data-src"), baseUrl) ?? targetOf(image.getAttribute("src"), baseUrl);
  if (!alt && (image.hasAttribute("alt") || !source)) return "";
  return `![${alt}](${source ?? ""})`;
}

/** Marks up text, leaving the space around it outside the marks, where Markdown needs it. */
function wrap(text: string, markUp: (core: string) => string): string {
  const core = text.trim();
  if (!core) return text;
  const start = text.length - text.trimStart().length;
  return text.slice(0, start) + markUp(core) + text.slice(start + core.length);
}
