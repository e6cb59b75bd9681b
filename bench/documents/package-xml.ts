import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { unzipSync } from "fflate";

// jsdom's own types would declare a browser's globals for the whole project.
export interface Element {
  localName: string;
  prefix: string | null;
  nodeType: number;
  textContent: string;
  outerHTML: string;
  parentElement: Element | null;
  childNodes: Iterable<Element>;
  children: Iterable<Element>;
  getAttribute(name: string): string | null;
  querySelectorAll(selector: string): Iterable<Element>;
}

export interface Document extends Pick<Element, "querySelectorAll"> {
  documentElement: Element;
}

const { JSDOM } = createRequire(import.meta.url)("jsdom");
export const parser: { parseFromString(source: string, type: string): Document } = new new JSDOM().window.DOMParser();

/** The XML parts of a ZIP file whose names match, in natural order. */
export function partsOf(path: string, pattern: RegExp): Document[] {
  const files = unzipSync(readFileSync(path), { filter: ({ name }) => pattern.test(name) });
  return Object.entries(files)
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .map(([, bytes]) => parser.parseFromString(new TextDecoder().decode(bytes), "text/xml"));
}

export function all(root: Document | Element, localName: string): Element[] {
  return [...root.querySelectorAll("*")].filter((element) => element.localName === localName);
}

export function isInside(element: Element, names: RegExp): boolean {
  const parent = element.parentElement;
  return parent !== null && (names.test(parent.localName) || isInside(parent, names));
}
