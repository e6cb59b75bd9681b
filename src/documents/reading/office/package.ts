import { posix } from "node:path";
import { decodeBuffer } from "encoding-sniffer";
import { strToU8, unzipSync, zipSync } from "fflate";
import { DomUtils, parseDocument } from "htmlparser2";

const MAX_UNPACKED_MB = 500;

export type XmlElement = ReturnType<typeof DomUtils.findAll>[number];

/** An Office file's parts, edited before the engine reads them so that it keeps what it would lose. */
export class OfficePackage {
  readonly #files: Record<string, Uint8Array>;
  /** Markdown that stands in the parts as a plain word, which the engine passes through unescaped. */
  readonly #held: { block: string; inline: string }[] = [];
  /** Part names ignore letter case. */
  readonly #spellings: Map<string, string>;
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
    this.#spellings = new Map(Object.keys(this.#files).map((name) => [name.toLowerCase(), name]));
  }

  names(pattern: RegExp): string[] {
    return Object.keys(this.#files).filter((name) => pattern.test(name));
  }

  read(name: string): string {
    const bytes = this.#files[this.#spellings.get(name.toLowerCase()) ?? name];
    if (!bytes) return "";
    return decodeBuffer(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), {
      transportLayerEncodingLabel: "utf-8",
    });
  }

  /** What a part links to, by id. A target inside the file is the name of a part. */
  links(name: string): Map<string, { type: string; target: string }> {
    const folder = posix.dirname(name);
    const entries = findElements(
      this.read(posix.join(folder, "_rels", `${posix.basename(name)}.rels`)),
      "Relationship",
    );
    return new Map(
      entries.map(({ attribs: { Id = "", Type = "", Target = "", TargetMode } }) => {
        const type = posix.basename(Type);
        const isPart = TargetMode !== "External" && type !== "hyperlink";
        return [
          Id,
          { type, target: isPart ? posix.resolve("/", folder, Target.replaceAll("\\", "/")).slice(1) : Target },
        ];
      }),
    );
  }

  related(name: string, wanted: string): string[] {
    return [...this.links(name).values()].filter(({ type }) => type === wanted).map(({ target }) => target);
  }

  write(name: string, xml: string): void {
    this.#files[this.#spellings.get(name.toLowerCase()) ?? name] = strToU8(xml);
  }

  hold(block: string, inline = block): string {
    return `RIGHELD${this.#held.push({ block: this.release(block), inline: this.release(inline) }) - 1}X`;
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

export function escapeXml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function unescapeXml(xml: string): string {
  return xml.includes("&") ? DomUtils.textContent(parseDocument(xml, { xmlMode: true })) : xml;
}
