// Replaces a fixed set of secrets in one pass over a text.
import type { Secret } from "./formats.ts";
import { MIN_LENGTH } from "./values.ts";

const MAX_NAME_LENGTH = 60;
/** A character is shifted out of the hash after as many others as a head has. */
const HASH_SHIFT = 2;
const HASH_MASK = 2 ** (HASH_SHIFT * MIN_LENGTH) - 1;
export const MARKER = /\[masked: [\w .-]{1,60}\]/g;

/** One way to write a secret. */
interface Form {
  text: string;
  marker: string;
}

export class Replacer {
  readonly markers: ReadonlySet<string>;
  readonly #inText: Search;
  /** Over bytes read as Latin-1, so that binary output and a character cut in two pass unharmed. */
  readonly inBytes: Search;

  constructor(secrets: readonly Secret[]) {
    const forms = secrets.flatMap(formsOf);
    this.markers = new Set(forms.map(({ marker }) => marker));
    this.#inText = new Search(forms);
    this.inBytes = new Search(
      forms.map(({ text, marker }) => ({ text: Buffer.from(text).toString("latin1"), marker })),
    );
  }

  inText(text: string): string {
    return this.#inText.replace(text).masked;
  }
}

function formsOf({ name, value }: Secret): Form[] {
  const marker = `[masked: ${name.replace(/[^\w .-]/g, "_").slice(0, MAX_NAME_LENGTH)}]`;
  const json = JSON.stringify(value).slice(1, -1);
  const url = encodeURIComponent(value.toWellFormed());
  const spellings = [
    value,
    json,
    // PHP escapes slashes, and Python all that is not ASCII.
    json.replaceAll("/", "\\/"),
    json.replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`),
    url,
    url.replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`),
    new URLSearchParams({ v: value }).toString().slice("v=".length),
  ];
  return [...new Set(spellings)].map((text) => ({ text, marker }));
}

function nextHash(hash: number, code: number): number {
  return ((hash << HASH_SHIFT) ^ code) & HASH_MASK;
}

class Search {
  /** By their first characters, longest first. */
  readonly #byHead: Map<string, Form[]>;
  /** By the hash of a head. It rules out nearly every place, and faster than a regular expression does. */
  readonly #mayBeHead = new Uint8Array(HASH_MASK + 1);
  /** In order, for a binary search. */
  readonly #texts: string[];
  readonly #longest: number;

  constructor(forms: readonly Form[]) {
    const sorted = forms.toSorted((a, b) => b.text.length - a.text.length);
    this.#byHead = Map.groupBy(sorted, ({ text }) => text.slice(0, MIN_LENGTH));
    for (const head of this.#byHead.keys()) {
      const codes = head.split("").map((character) => character.charCodeAt(0));
      this.#mayBeHead[codes.reduce(nextHash, 0)] = 1;
    }
    this.#texts = forms.map(({ text }) => text).sort();
    this.#longest = sorted[0]?.text.length ?? 0;
  }

  get isEmpty(): boolean {
    return this.#longest === 0;
  }

  /** If more text may follow, `rest` is the end that could still turn out to be a secret. */
  replace(text: string, mayGoOn = false): { masked: string; rest: string } {
    if (this.isEmpty) return { masked: text, rest: "" };
    let masked = "";
    let done = 0;
    let end = mayGoOn ? this.#openEnd(text, 0) : text.length;
    for (let found = this.#find(text, 0); found && found.index < end; found = this.#find(text, done)) {
      masked += text.slice(done, found.index) + found.form.marker;
      done = found.index + found.form.text.length;
      if (done > end) end = this.#openEnd(text, done);
    }
    return { masked: masked + text.slice(done, end), rest: text.slice(end) };
  }

  #find(text: string, from: number): { index: number; form: Form } | undefined {
    const mayBeHead = this.#mayBeHead;
    let hash = 0;
    for (let last = from; last < text.length; last++) {
      hash = nextHash(hash, text.charCodeAt(last));
      const index = last + 1 - MIN_LENGTH;
      if (!mayBeHead[hash] || index < from) continue;
      const form = this.#formAt(text, index);
      if (form) return { index, form };
    }
    return undefined;
  }

  #formAt(text: string, index: number): Form | undefined {
    const candidates = this.#byHead.get(text.slice(index, index + MIN_LENGTH));
    return candidates?.find((form) => text.startsWith(form.text, index));
  }

  /** The first place from which the text is the start of a longer secret. No secret holds a line break. */
  #openEnd(text: string, from: number): number {
    const first = Math.max(from, text.length - this.#longest + 1, text.lastIndexOf("\n") + 1);
    for (let index = first; index < text.length; index++) {
      const tail = text.slice(index);
      if (this.#firstAfter(tail)?.startsWith(tail)) return index;
    }
    return text.length;
  }

  #firstAfter(text: string): string | undefined {
    let low = 0;
    let high = this.#texts.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#texts[middle] ?? "") > text) high = middle;
      else low = middle + 1;
    }
    return this.#texts[low];
  }
}
