import type { OfficePackage } from "./package.ts";

const LONGEST_CHAIN = 20;

/** An attribute of the first `<w:name>` in some XML; empty if the element has no such attribute. */
export function valueIn(xml: string, name: string, attribute = "val"): string | undefined {
  const tag = new RegExp(`<w:${name}(?=[\\s/>])[^>]*>`).exec(xml)?.[0];
  return tag && (new RegExp(`\\sw:${attribute}=(["'])(.*?)\\1`).exec(tag)?.[2] ?? "");
}

export function isOn(xml: string, name: string): boolean {
  return /^(|1|true|on)$/.test(valueIn(xml, name) ?? "off");
}

/** Every `<w:name>` element, where those do not nest. */
export function elementsIn(xml: string, name: string): string[] {
  return xml.match(new RegExp(`<w:${name}(?=[\\s>])[^>]*(?<!/)>.*?</w:${name}>`, "gs")) ?? [];
}

/** Each style's XML followed by that of the styles it is based on, so that the first value found is the one in force. */
export function stylesOf(office: OfficePackage): Map<string | undefined, string> {
  const own = new Map(
    elementsIn(office.read("word/styles.xml"), "style").map((xml) => [valueIn(xml, "style", "styleId"), xml]),
  );
  own.delete(undefined);
  const chain = (id: string | undefined, depth: number): string => {
    const xml = own.get(id);
    return xml && depth > 0 ? xml + chain(valueIn(xml, "basedOn"), depth - 1) : "";
  };
  return new Map([...own.keys()].map((id) => [id, chain(id, LONGEST_CHAIN)]));
}
