import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { DomUtils, parseDocument } from "htmlparser2";

const MAX_UNPACKED_MB = 500;

export type XmlElement = ReturnType<typeof DomUtils.findAll>[number];

/** An Office file's parts, edited before the engine reads them so that it keeps what it would lose. */
export class OfficePackage {
  readonly #files: Record<string, Uint8Array>;
  /** Markdown that stands in the parts as a plain word, which the engine passes through unescaped. */
  readonly #held: { block: string; inline: string }[] = [];
  readonly notes: string[] = [];

  constructor(bytes: Uint8Array) {
    let unpacked = 0;
    this.#files = unzipSync(bytes, {
      filter({ originalSize }) {
        unpacked += originalSize;
        if (unpacked > MAX_UNPACKED_MB * 2 ** 20)
          throw new RangeError(`it unpacks to more than ${MAX_UNPACKED_MB} MB.`);
        return true;
      },
    });
  }

  names(pattern: RegExp): string[] {
    return Object.keys(this.#files).filter((name) => pattern.test(name));
  }

  read(name: string): string {
    const bytes = this.#files[name];
    return bytes ? strFromU8(bytes) : "";
  }

  write(name: string, xml: string): void {
    this.#files[name] = strToU8(xml);
  }

  hold(block: string, inline = block): string {
    return `RIGHELD${this.#held.push({ block, inline }) - 1}X`;
  }

  release(markdown: string): string {
    return markdown.replace(/^.*RIGHELD.*$/gm, (line) =>
      line.replace(/RIGHELD(\d+)X/g, (word, index: string) => {
        const { block = word, inline = word } = this.#held[Number(index)] ?? {};
        return line === word ? block : line.startsWith("|") ? inline.replaceAll("|", "\\|") : inline;
      }),
    );
  }

  toBytes(): Uint8Array {
    return zipSync(this.#files, { level: 0 });
  }
}

/** By name without the namespace prefix. */
export function findElements(xml: string | XmlElement, name: string): XmlElement[] {
  const { children } = typeof xml === "string" ? parseDocument(xml, { xmlMode: true }) : xml;
  return DomUtils.findAll((element) => localName(element) === name, children);
}

export function localName(element: XmlElement): string {
  return element.name.slice(element.name.indexOf(":") + 1);
}

export function childElements(element: XmlElement): XmlElement[] {
  return element.children.filter(DomUtils.isTag);
}

export function textIn(element: XmlElement): string {
  return DomUtils.textContent(element);
}
