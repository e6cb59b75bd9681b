// Expands a word as far as that can be done without running anything.
import { isAbsolute } from "node:path/posix";
import type { ParsedScript, Word, WordPart } from "unbash";
import { globMatcher } from "../../storage/glob.ts";
import type { Files } from "../disk.ts";
import type { ShellState } from "./scope.ts";
import { type Arg, literal, unknown } from "./types.ts";

const MAX_MATCHES = 2000;

export interface Expansion {
  scope: ShellState;
  home: string;
  files: Files;
  /** Judges a nested script, and returns what it prints if that is known. */
  substitute(script: ParsedScript | undefined): Arg | undefined;
  unclear(what: string): void;
}

/** A stretch of a word: plain text, or a glob. */
interface Piece extends Arg {
  isGlob?: boolean;
}

export function expandWord(word: Word, context: Expansion, { split = true } = {}): Arg[] {
  const choices = word.parts?.map((part) => expandPart(part, context, !split)) ?? [[literal(word.value)]];
  const count = choices.reduce((product, { length }) => product * length, 1);
  const isAnothersHome = /^~(?!\/|$)/.test(word.text);
  if (count > MAX_MATCHES || isAnothersHome) return [unknown(word.text)];
  // Nearly every word has one reading, and a line can have tens of thousands of words.
  if (count === 1)
    return joinPieces(
      choices.map(([piece]) => piece as Piece),
      word,
      context,
      split,
    );
  const readings = choices.reduce<Piece[][]>(
    (heads, tails) => heads.flatMap((head) => tails.map((tail) => [...head, tail])),
    [[]],
  );
  return readings.flatMap((pieces) => joinPieces(pieces, word, context, split));
}

function joinPieces(pieces: Piece[], word: Word, context: Expansion, expandsGlobs: boolean): Arg[] {
  const [first] = pieces;
  if (first?.kind === "listed" && pieces.length === 1) return [{ text: word.text, kind: "listed", among: first.among }];
  if (pieces.some(({ kind }) => kind !== "literal")) return [unknown(word.text)];
  if (first && word.text.startsWith("~")) pieces[0] = literal(context.home + first.text.slice(1));
  const text = pieces.reduce((joined, piece) => joined + piece.text, "");
  if (!expandsGlobs || !pieces.some(({ isGlob }) => isGlob)) return [literal(text)];
  const pattern = pieces.map((piece) => (piece.isGlob ? piece.text : piece.text.replace(/[^\w/]/g, "\\$&"))).join("");
  // A Windows path has no wildcard that could have been quoted.
  const spelled = context.files.spell(text);
  const matches = glob(spelled === text ? pattern : spelled, context);
  if (!matches) return [unknown(word.text)];
  return (matches.length > 0 ? matches : [text]).map(literal);
}

/** The alternatives that a part stands for: one, but for braces. */
export function expandPart(part: WordPart, context: Expansion, isQuoted: boolean): Piece[] {
  const computed: Arg = unknown(part.text);
  const spliced = (value: Arg | undefined): Piece[] => {
    const splits = !isQuoted && value?.kind === "literal" && !/^[^\s*?[]+$/.test(value.text);
    return [value && !splits ? value : computed];
  };
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [part.value.includes("\0") ? computed : literal(part.value)];
    case "Glob":
      for (const inner of part.parts ?? []) expandPart(inner, context, true);
      return [/[$`]|\[[:=.]/.test(part.text) ? computed : { ...literal(part.text), isGlob: true }];
    case "DoubleQuoted":
    case "LocaleString": {
      const pieces = part.parts.flatMap((inner) => expandPart(inner, context, true));
      if (pieces.length === 1) return pieces;
      return [
        pieces.every(({ kind }) => kind === "literal") ? literal(pieces.map(({ text }) => text).join("")) : computed,
      ];
    }
    case "SimpleExpansion":
      return spliced(variable(part.text.slice(1), context));
    case "ParameterExpansion": {
      const { operation } = part;
      if (!operation && !part.index && !part.prefix) return spliced(variable(part.parameter, context));
      const words = Object.values(operation ?? {}).filter((value): value is Word => value?.type === "Word");
      for (const word of [...words, ...(part.index ? [part.index] : [])]) expandWord(word, context);
      // These evaluate a value as code, or assign.
      const evaluates =
        operation && (/Slice|Transform|Unknown/.test(operation.type) || operation.operator.endsWith("="));
      if (evaluates || part.prefix === "!" || (part.index && !/^([@*]|\d+)$/.test(part.index.text))) {
        context.unclear(part.text);
      }
      return [computed];
    }
    case "CommandExpansion":
      return spliced(context.substitute(part.script));
    case "ProcessSubstitution":
      context.substitute(part.script);
      return [literal("/dev/stdin")];
    case "ArithmeticExpansion":
      if (/^\$\(\([\d\s+*/%()-]*\)\)$/.test(part.text)) return [literal("0")];
      context.unclear(part.text);
      substituteWithin(part.expression, context);
      return [computed];
    case "BraceExpansion":
    case "ExtendedGlob":
      for (const inner of part.parts ?? []) if (inner.type !== part.type) expandPart(inner, context, true);
      if (/^\{\d+\.\.\d+\}$/.test(part.text)) return part.text.slice(1, -1).split("..").map(literal);
      return /^\{[\w./-]+(,[\w./-]+)+\}$/.test(part.text) ? part.text.slice(1, -1).split(",").map(literal) : [computed];
  }
}

/** Judges the commands inside an expression whose own meaning is not followed. */
export function substituteWithin(node: unknown, context: Expansion): void {
  if (typeof node !== "object" || node === null) return;
  if ("script" in node) context.substitute(node.script as ParsedScript | undefined);
  else for (const child of "parts" in node ? [node.parts] : Object.values(node)) substituteWithin(child, context);
}

function variable(name: string, { scope, home }: Expansion): Arg | undefined {
  const [folder, ...others] = scope.folders ?? [];
  const known: Record<string, string | undefined> = { HOME: home, PWD: others.length ? undefined : folder, "?": "0" };
  const text = Object.hasOwn(known, name) ? known[name] : undefined;
  return scope.variables.get(name) ?? (text === undefined ? undefined : literal(text));
}

/** Undefined when the matches cannot be told, or are too many. */
function glob(pattern: string, { scope, files }: Expansion): string[] | undefined {
  const bases = isAbsolute(pattern) ? [""] : scope.folders?.map((folder) => `${folder}/`);
  if (!bases) return undefined;
  const found: string[] = [];
  for (const base of bases) {
    let paths = [""];
    for (const [depth, segment] of pattern.split("/").entries()) {
      const plain = segment.replace(/\\(.)/gs, "$1");
      const isGlob = /[*?[]/.test(segment.replace(/\\./gs, ""));
      const matches = isGlob && globMatcher([segment], { dot: plain.startsWith("."), posix: true, noglobstar: true });
      paths = paths.flatMap((parent) => {
        const prefix = depth === 0 ? "" : `${parent}/`;
        const names = matches ? files.list(base + prefix).filter((name) => matches(name)) : [plain];
        return names.map((name) => prefix + name);
      });
      if (paths.length > MAX_MATCHES) return undefined;
    }
    found.push(...paths.filter((path) => files.kind(base + path)));
  }
  return found;
}
