// What is printed on a page and where, from a second reader, pdf.js, so that the engine's mistakes show.
import type { TextItem } from "@firecrawl/pdf-inspector";
import type { getDocumentProxy } from "unpdf";
import { inScript } from "../scripts.ts";
import { fromSymbolFont } from "../symbols.ts";
import { withFractions } from "./fractions.ts";

export type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
export type PdfPage = Awaited<ReturnType<Pdf["getPage"]>>;

/** Text on one baseline. The position is in a frame that is turned with the text, so it always runs along x. */
export interface Run {
  text: string;
  x: number;
  y: number;
  width: number;
  size: number;
  /** Degrees. */
  angle: number;
}

export const UNKNOWN = "\ufffd";
/** A glyph that its font does not name comes out as a control character. */
const UNNAMED = /[^\P{Cc}\t\n\r]/gu;

export function turned(x: number, y: number, angle: number): { x: number; y: number } {
  const radians = (angle * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return { x: x * cos + y * sin, y: y * cos - x * sin };
}

export async function runsOf(page: PdfPage): Promise<Run[]> {
  const { items } = await page.getTextContent();
  const runs = items.flatMap((item): Run[] => {
    if (!("str" in item) || !item.str.trim()) return [];
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0]: number[] = item.transform;
    const isVertical = item.dir === "ttb";
    const angle = isVertical ? -90 : Math.round((Math.atan2(b, a) * 180) / Math.PI / 5) * 5 + 0;
    const size = Math.hypot(c, d) || 1;
    const width = Math.abs(isVertical ? item.height : item.width);
    return [{ text: item.str.replace(UNNAMED, UNKNOWN), ...turned(x, y, angle), width, size, angle }];
  });
  return withScripts(runs);
}

/** For a page whose fonts pdf.js cannot read, as it ships without the East Asian character maps. */
export function runsFromEngine(items: readonly TextItem[]): Run[] {
  const runs = items
    .filter(({ itemType, text }) => itemType === "Text" && text.trim())
    .map(({ text, x, y, width, height, fontSize, rotation }) => {
      const angle = Math.round(rotation / 90) * 90;
      const isUpright = angle % 180 === 0;
      const corners = [turned(x, y, angle), turned(x + width, y + height, angle)];
      const start = { x: Math.min(...corners.map(({ x }) => x)), y: Math.min(...corners.map(({ y }) => y)) };
      return { text, ...start, width: isUpright ? width : height, size: fontSize || 1, angle };
    });
  return withScripts(runs);
}

/** Marks small raised or lowered text, and moves it onto the baseline of the text that it touches. */
function withScripts(runs: readonly Run[]): Run[] {
  let base: Run | undefined;
  let edge = 0;
  let lastX = 0;
  return withFractions(runs).map((run, index, all) => {
    const next = all[index + 1];
    // An index under an exponent starts back where the exponent did.
    const touches = base && run.x < edge + base.size * 0.5 && run.x > base.x + base.width - base.size * 0.5;
    const follows = base && touches && isScriptOf(run, base);
    const leads = next && Math.abs(next.x - run.x - run.width) < next.size * 0.3 && isScriptOf(run, next);
    const host = follows ? base : leads ? next : undefined;
    const x = follows ? Math.max(run.x, lastX) : run.x;
    edge = follows ? Math.max(edge, run.x + run.width) : run.x + run.width;
    lastX = x;
    base = host ?? run;
    if (!host) return run;
    const text = inScript(run.text, run.y > host.y ? "sup" : "sub");
    return { ...run, text, x, width: edge - x, y: host.y, size: host.size };
  });
}

/** Word prints a symbol font's signs as private characters, which mean something only with the font's name. */
export function withSymbols(runs: readonly Run[], fonts: readonly string[]): Run[] {
  const [font, another] = new Set(fonts.flatMap((name) => /symbol|wingdings/i.exec(name)?.[0].toLowerCase() ?? []));
  const signOf = (stored: string): string => {
    if (stored === "\uf0b7" || stored === "\uf0a7") return "•";
    return font && !another ? fromSymbolFont(stored, font) : UNKNOWN;
  };
  return runs.map((run) => ({ ...run, text: run.text.replace(/[\uf020-\uf0ff]/g, signOf) }));
}

function isScriptOf(run: Run, host: Run): boolean {
  const shift = Math.abs(run.y - host.y) / host.size;
  const isSmaller = run.size < host.size * 0.86 && run.size > host.size * 0.4;
  return run.angle === host.angle && isSmaller && shift > 0.08 && shift < 0.6 && run.text.length < 20;
}
