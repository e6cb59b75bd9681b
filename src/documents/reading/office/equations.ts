import { childElements, findElements, localName, textIn, type XmlElement } from "./package.ts";

const OPERATORS: Record<string, string> = { "∑": "\\sum", "∏": "\\prod", "∫": "\\int", "∬": "\\iint", "∮": "\\oint" };
const ACCENTS: Record<string, string> = {
  "\u0303": "tilde",
  "\u0305": "bar",
  "\u0307": "dot",
  "\u0308": "ddot",
  "\u20d7": "vec",
};

/** Replaces each Office Math equation in a part with what `standIn` makes of its TeX. */
export function replaceEquations(xml: string, standIn: (tex: string) => string): string {
  return xml.replace(/<m:(oMathPara|oMath)[\s>].*?<\/m:\1>/gs, (source) =>
    standIn(
      findElements(source, "oMath")
        .map((equation) => `$${toTex(equation).trim()}$`)
        .join(" "),
    ),
  );
}

function toTex(element: XmlElement): string {
  const name = localName(element);
  const children = childElements(element);
  const all = (wanted: string): XmlElement[] => children.filter((child) => localName(child) === wanted);
  const part = (wanted: string): string => all(wanted).map(toTex).join("");
  const script = (sign: string, wanted: string): string => {
    const tex = part(wanted);
    return tex && sign + (tex.length > 1 ? `{${tex}}` : tex);
  };
  const scripts = (): string => script("_", "sub") + script("^", "sup");
  const option = (wanted: string): string | undefined =>
    all(`${name}Pr`).flatMap((properties) => findElements(properties, wanted))[0]?.attribs["m:val"];
  switch (name) {
    case "t":
      return textIn(element);
    case "f":
      return `${option("type") === "noBar" ? "\\genfrac{}{}{0pt}{}" : "\\frac"}{${part("num")}}{${part("den")}}`;
    case "sSup":
    case "sSub":
    case "sSubSup":
      return part("e") + scripts();
    case "sPre":
      return `{}${scripts()}${part("e")}`;
    case "rad": {
      const degree = part("deg");
      return `\\sqrt${degree && `[${degree}]`}{${part("e")}}`;
    }
    case "nary": {
      const sign = option("chr") ?? "∫";
      return `${OPERATORS[sign] ?? sign}${scripts()} ${part("e")}`;
    }
    case "d": {
      const [open, close] = [option("begChr") ?? "(", option("endChr") ?? ")"].map((sign) =>
        sign.replace(/[{}]/, "\\$&"),
      );
      return `${open}${all("e")
        .map(toTex)
        .join(option("sepChr") ?? "|")}${close}`;
    }
    case "func":
      return `${part("fName")} ${part("e")}`;
    case "limLow":
      return part("e") + script("_", "lim");
    case "limUpp":
      return part("e") + script("^", "lim");
    case "acc":
      return `\\${ACCENTS[option("chr") ?? ""] ?? "hat"}{${part("e")}}`;
    case "bar":
      return `\\${option("pos") === "top" ? "overline" : "underline"}{${part("e")}}`;
    case "m":
      return `\\begin{matrix}${all("mr").map(toTex).join(" \\\\ ")}\\end{matrix}`;
    case "mr":
      return all("e").map(toTex).join(" & ");
    case "eqArr":
      return all("e").map(toTex).join(" \\\\ ");
    default:
      return name.endsWith("Pr") || name === "del" ? "" : children.map(toTex).join("");
  }
}
