import { childNodes, type DomElement, isElement } from "./dom.ts";

/** How much of each kind of content an element holds. Lengths are in characters. */
export interface Weight {
  text: number;
  /** The part of `text` inside links. */
  linked: number;
  /** The part of `text` in runs long enough to be sentences. */
  prose: number;
  listings: number;
  tables: number;
}

export type Scale = (element: DomElement) => Weight;

const SENTENCE_CHARS = 60;

/** Weighs each element once, so that asking about every element stays linear. It does not see later changes. */
export function newScale(): Scale {
  const known = new Map<DomElement, Weight>();
  const weigh: Scale = (element) => {
    const cached = known.get(element);
    if (cached) return cached;
    const weight = { text: 0, linked: 0, prose: 0, listings: 0, tables: 0 };
    for (const node of childNodes(element)) {
      if (isElement(node)) {
        const child = weigh(node);
        weight.text += child.text;
        weight.linked += child.linked;
        weight.prose += child.prose;
        weight.listings += child.listings;
        weight.tables += child.tables;
      } else {
        const { length } = node.textContent.trim();
        weight.text += length;
        if (length >= SENTENCE_CHARS) weight.prose += length;
      }
    }
    const name = element.localName.toLowerCase();
    if (name === "a" && element.hasAttribute("href")) Object.assign(weight, { linked: weight.text, prose: 0 });
    if (name === "pre" && weight.text > 0) weight.listings = 1;
    if (name === "table" && element.querySelector("th")) weight.tables++;
    known.set(element, weight);
    return weight;
  };
  return weigh;
}

export function unlinked({ text, linked }: Weight): number {
  return text - linked;
}
