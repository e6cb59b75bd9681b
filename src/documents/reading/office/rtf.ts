// Writes into an RTF file's text what the engine would drop: raised, deleted and hidden text, symbols and margins.

import { fromSymbolFont, isSymbolFont } from "../symbols.ts";
import { closing, type Mark, opening } from "./marks.ts";

/** A control word with its number, an escaped byte, a control sign, a brace, or text. */
const TOKEN = /\\([a-z]+)(-?\d+)? ?|\\'([\da-f]{2})|\\[\s\S]?|[{}]|[\r\n]+|[^\\{}\r\n]+/giy;
/** What stands in for a Unicode character in old readers. */
const STAND_IN = /\\'[\da-f]{2}|[^\\{}]/iy;
const FONT = /\\f(\d+)(?:\\[a-z]+-?\d* ?|\{[^{}]*\}| )*([^\\{};]+);/g;
const NOT_TEXT = /^(fonttbl|colortbl|stylesheet|info|pict|object|listtext|pntext|fldinst)$/;
const TOGGLES: Record<string, Mark> = {
  super: "sup",
  up: "sup",
  sub: "sub",
  dn: "sub",
  deleted: "deleted",
  revised: "inserted",
  v: "hidden",
};

interface Group {
  marks: readonly Mark[];
  font?: string;
  /** Characters that follow each Unicode character for old readers. */
  standIns: number;
  isText: boolean;
  /** Written before the group's closing brace. */
  ending?: string;
}

export function prepareRtf(rtf: string): string {
  const table = /\{\\fonttbl[\s\S]{0,100000}/.exec(rtf)?.[0] ?? "";
  const fonts = new Map([...table.matchAll(FONT)].reverse().map(([, id, name = ""]) => [id, name.trim()]));
  const source = withDestinations(rtf);
  const outer: Group[] = [];
  const pieces: string[] = [];
  let group: Group = { marks: [], standIns: 1, isText: true };
  let at = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(source);
    at += match?.[0].length ?? 0;
    return match;
  };
  for (let match = take(TOKEN); match; match = take(TOKEN)) {
    const { 0: token, 1: word, 2: number, 3: byte, index: start } = match;
    if (word === "bin") at += Math.max(0, Number(number) || 0);
    if (word === "u") for (let left = group.standIns; left > 0 && take(STAND_IN); left--);
    const whole = source.slice(start, at);
    if (word === "u" || byte || /^[^\\{}\r\n]/.test(token)) {
      const code = word === "u" ? Number(number) : Number.parseInt(byte ?? "", 16);
      pieces.push(printed(whole, Number.isNaN(code) ? token : String.fromCharCode(code), group));
    } else if (token === "{") {
      outer.push(group);
      group = { ...group, ending: undefined };
      pieces.push(token);
    } else if (token === "}") {
      pieces.push(group.ending ?? "", token);
      group = outer.pop() ?? group;
    } else if (word === "f") {
      group.font = fonts.get(number);
      pieces.push(whole);
    } else pieces.push(token === "\\*" || word ? (apply(word ?? "*", number, group) ?? whole) : whole);
  }
  return pieces.join("");
}

/** The engine skips these groups, so they become ordinary ones. A tick box gets its sign. */
function withDestinations(rtf: string): string {
  return rtf
    .replace(/\\\*\\(annotation|atnauthor)\b/g, "\\$1")
    .replace(/\{\\field\b(?:(?!\\field\b)[\s\S]){0,1000}?\\fftype1\b[^}]{0,300}/g, (field) => {
      const [result, byDefault] = [/\\ffres(\d+)/, /\\ffdefres(\d+)/].map((pattern) => pattern.exec(field)?.[1]);
      // 25 means that the box is as it was by default.
      const isTicked = (result === undefined || result === "25" ? byDefault : result) === "1";
      return unicode(isTicked ? "☒" : "☐") + field;
    });
}

/** Changes the group by a control word. Returns what replaces the word, if anything does. */
function apply(word: string, number: string | undefined, group: Group): string | undefined {
  const toggled = Object.hasOwn(TOGGLES, word) ? TOGGLES[word] : undefined;
  const margin = /^(header|footer)[lrf]?$/.exec(word)?.[1];
  if (word === "*" || NOT_TEXT.test(word)) group.isText = false;
  if (word === "uc") group.standIns = Math.min(Number(number) || 0, 4);
  if (word === "plain") Object.assign(group, { marks: [], font: undefined });
  if (word === "nosupersub") group.marks = group.marks.filter((mark) => !mark.startsWith("su"));
  if (!group.isText) return undefined;
  if (toggled) {
    const others = group.marks.filter((mark) => mark !== toggled);
    const isSlight = /^(up|dn)$/.test(word) && Number(number) < 6;
    group.marks = number === "0" || isSlight ? others : [...others, toggled];
    return "{}";
  }
  if (margin) {
    group.ending = "\\par ";
    return `{}\\pard ${opening(margin === "header" ? "header" : "footer")} `;
  }
  if (word !== "atnauthor" && word !== "annotation") return undefined;
  group.ending = word === "atnauthor" ? `:${closing("comment")}` : `{}${closing("comment")}`;
  return `{}${opening("comment")}`;
}

function printed(source: string, stored: string, { marks, font = "", isText }: Group): string {
  if (!isText) return source;
  const text = isSymbolFont(font) ? unicode(fromSymbolFont(stored, font)) : source;
  // The braces keep a mark from joining the control word before it.
  return marks.reduce((inner, mark) => `{${opening(mark)}${inner}{}${closing(mark)}}`, text);
}

function unicode(text: string): string {
  const codes = text.split("").map((unit) => `\\u${(unit.charCodeAt(0) << 16) >> 16}?`);
  return `{\\uc1${codes.join("")}}`;
}
