// Word stores no numbers, only lists and levels. The engine counts headings wrongly, so all are counted here.

import { fromSymbolFont, isSymbolFont } from "../symbols.ts";
import { spellNumber } from "./labels.ts";
import { listItem } from "./marks.ts";
import { elementsIn, isOn, valueIn } from "./word-styles.ts";

const LEVELS = 9;
const STEPS = /<mc:(Choice|Fallback)\b|(<w:p(?:\s[^>]*)?(?<!\/)>)\s*<w:pPr>(.*?)<\/w:pPr>/gs;
const NO_LIST = '<w:numPr><w:numId w:val="0"/></w:numPr>';

interface List {
  /** Lists that share a definition share its count. */
  definition: string;
  /** The XML of each level. */
  levels: string[];
  /** Levels that start again at this number, the first time that this list is used. */
  restarts: Map<number, number>;
}

/** Writes each paragraph's number or bullet before its text. */
export function withNumbers(xml: string, numbering: string, styles: ReadonlyMap<string | undefined, string>): string {
  const lists = listsOf(numbering);
  let counts = new Map<string, readonly (number | undefined)[]>();
  let beforeChoice = counts;
  return xml.replace(STEPS, (all, branch: string | undefined, start: string, properties: string) => {
    // A text box is stored twice, and must count once.
    if (branch === "Choice") beforeChoice = new Map(counts);
    if (branch === "Fallback") counts = beforeChoice;
    if (branch) return all;
    const style = valueIn(properties, "pStyle");
    const inForce = properties + (styles.get(style) ?? "");
    const list = lists.get(valueIn(inForce, "numId"));
    if (!list) return all;
    const linked = style ? list.levels.findIndex((level) => valueIn(level, "pStyle") === style) : -1;
    const stated = valueIn(properties, "ilvl") ?? (linked >= 0 ? linked : valueIn(inForce, "ilvl"));
    const depth = Math.min(Number(stated) || 0, LEVELS - 1);
    const plain = `${start}<w:pPr>${properties.replace(/<w:numPr>.*?<\/w:numPr>/s, "")}${NO_LIST}</w:pPr>`;
    if (/<w:(del|moveFrom)\s/.test(properties)) return plain;
    const numbers = advance(list, depth, counts.get(list.definition) ?? []);
    counts.set(list.definition, numbers);
    const label = labelOf(list, depth, numbers);
    return label === undefined ? plain : `${plain}<w:r><w:t xml:space="preserve">${listItem(depth, label)}</w:t></w:r>`;
  });
}

function listsOf(numbering: string): Map<string | undefined, List> {
  const definitions = elementsIn(numbering, "abstractNum");
  const byId = new Map(definitions.map((xml) => [valueIn(xml, "abstractNum", "abstractNumId"), xml]));
  const byStyle = new Map(definitions.map((xml) => [valueIn(xml, "styleLink"), xml]));
  const lists = elementsIn(numbering, "num").map((xml): [string | undefined, List] => {
    const named = byId.get(valueIn(xml, "abstractNumId")) ?? "";
    const link = valueIn(named, "numStyleLink");
    const definition = (link && byStyle.get(link)) || named;
    // The list's own levels come first, and so override the definition's.
    const written = elementsIn(xml + definition, "lvl");
    const levels = Array.from(
      { length: LEVELS },
      (_, depth) => written.find((level) => valueIn(level, "lvl", "ilvl") === String(depth)) ?? "",
    );
    const restarts = elementsIn(xml, "lvlOverride").flatMap((override): [number, number][] => {
      const start = valueIn(override, "startOverride");
      return start ? [[Number(valueIn(override, "lvlOverride", "ilvl")), Number(start)]] : [];
    });
    const id = valueIn(definition, "abstractNum", "abstractNumId") ?? "";
    return [valueIn(xml, "num", "numId"), { definition: id, levels, restarts: new Map(restarts) }];
  });
  return new Map(lists.filter(([id]) => id && id !== "0"));
}

function advance(list: List, depth: number, before: readonly (number | undefined)[]): (number | undefined)[] {
  const restart = list.restarts.get(depth);
  list.restarts.delete(depth);
  return list.levels.map((level, index) => {
    const count = before[index];
    const start = Number(valueIn(level, "start") ?? 0);
    if (index < depth) return count ?? start;
    if (index === depth) return restart ?? (count === undefined ? start : count + 1);
    const restartsAfter = Number(valueIn(level, "lvlRestart") ?? LEVELS);
    return depth < restartsAfter ? undefined : count;
  });
}

/** Empty for a plain bullet, and undefined where nothing is printed. */
function labelOf({ levels }: List, depth: number, numbers: readonly (number | undefined)[]): string | undefined {
  const level = levels[depth] ?? "";
  const pattern = valueIn(level, "lvlText") ?? "";
  if (valueIn(level, "numFmt") === "bullet") {
    const font = valueIn(level, "rFonts", "ascii") ?? "";
    const sign = isSymbolFont(font) ? fromSymbolFont(pattern, font) : pattern;
    return /^[☐☑☒✓✗]$/.test(sign) ? sign : "";
  }
  const label = pattern.replace(/%([1-9])/g, (_all, place: string) => {
    const format = isOn(level, "isLgl") ? "decimal" : valueIn(levels[Number(place) - 1] ?? "", "numFmt");
    return spellNumber(numbers[Number(place) - 1] ?? 1, format ?? "decimal");
  });
  return label.trim() || undefined;
}
