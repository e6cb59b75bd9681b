// The part of the DOM that the converter uses. The project has no browser types, and linkedom's are loose.

export interface DomNode {
  readonly nodeType: number;
  readonly nextSibling: DomNode | null;
  readonly parentElement: DomElement | null;
  textContent: string;
  remove(): void;
  replaceWith(node: DomNode | string): void;
}

export interface DomElement extends DomNode {
  readonly localName: string;
  readonly firstChild: DomNode | null;
  readonly children: DomElement[];
  readonly ownerDocument: DomDocument;
  getAttribute(name: string): string | null;
  hasAttribute(name: string): boolean;
  setAttribute(name: string, value: string): void;
  appendChild(node: DomNode): void;
  closest(selector: string): DomElement | null;
  querySelector(selector: string): DomElement | null;
  querySelectorAll(selector: string): DomElement[];
}

export interface DomDocument {
  readonly head: DomElement;
  readonly body: DomElement;
  createElement(name: string): DomElement;
  createTextNode(text: string): DomNode;
}

export function isElement(node: DomNode): node is DomElement {
  return node.nodeType === 1;
}

export function* childNodes(parent: DomElement): Generator<DomNode> {
  for (let node = parent.firstChild; node; node = node.nextSibling) yield node;
}

/** Visits the elements below `root`, parents first. A visitor that returns false skips the element's children. */
export function walk(root: DomElement, visit: (element: DomElement) => boolean): void {
  for (const child of root.children) if (visit(child)) walk(child, visit);
}

/** The element's class and id, where sites say what a part is for, with camel case split at hyphens. */
export function labelOf(element: DomElement): string {
  const label = `${element.getAttribute("class") ?? ""} ${element.getAttribute("id") ?? ""}`;
  return label.replace(/([a-z])([A-Z])|_/g, "$1-$2").toLowerCase();
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function names(list: string): Set<string> {
  return new Set(list.split(/\s+/));
}

export const HEADING = /^h[1-6]$/;

export const BLOCKS = names(`address article aside blockquote caption center dd details dialog div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary
  table tbody td tfoot th thead tr ul`);
