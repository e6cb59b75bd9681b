// sed and awk: their scripts decide whether they only read.
import { parseOptions } from "./options.ts";
import { type Arg, type Behaviour, uses } from "./types.ts";

const { raw } = String;

// sed ends a pattern at an unescaped delimiter outside brackets, so brackets holding one are not accepted.
const SLASHED_PATTERN = raw`/(?:\\.|\[[^\]/\n]*\]|[^\\/[\n])*/I?`;
const LINE_NUMBER = raw`[+~]?\d+(?:~\d+)?`;
const ADDRESS = raw`(?:${LINE_NUMBER}|\$|${SLASHED_PATTERN})`;
/** Which lines a command is for, such as `1,/end/!`. All of it is optional. */
const LINES = raw`(?:${ADDRESS}(?:,${ADDRESS})? *)?(?:! *)?`;

// The three parts of `s/pattern/replacement/flags`, with any usual delimiter. The flags `w` and `e` write and run.
const DELIMITER = raw`\k<delimiter>`;
const PATTERN = raw`(?:\\.|\[(?:(?!${DELIMITER})[^\]\n])*\]|(?!${DELIMITER})[^\\[\n])*`;
const REPLACEMENT = raw`(?:\\.|(?!${DELIMITER})[^\\\n])*`;
const HARMLESS_FLAGS = raw`[gpiImM\d]*`;
const SUBSTITUTE = `s(?<delimiter>[/|#@,:!_])${PATTERN}${DELIMITER}${REPLACEMENT}${DELIMITER}${HARMLESS_FLAGS}`;

/** Print, delete, next line, the hold space, quit, line number, and the end of a block. */
const HARMLESS_LETTER = "[pPdDnNgGhHxlqQ=}]";
const COMMAND_END = raw` *(?=[;}\n]|$)`;
/** One command that neither writes nor runs anything, or the start of a block. */
const SED_COMMAND = new RegExp(raw`[\s;]*${LINES}(?:\{|(?:${SUBSTITUTE}|${HARMLESS_LETTER})${COMMAND_END})`, "y");

function onlyPrints(script: string): boolean {
  let end = 0;
  SED_COMMAND.lastIndex = 0;
  while (SED_COMMAND.test(script)) end = SED_COMMAND.lastIndex;
  return /^[\s;]*$/.test(script.slice(end));
}

export function sed(args: Arg[]): Behaviour {
  const options = parseOptions(args, "-e -f -l --expression --file");
  const given = options.values("-e --expression");
  const files = [...options.operands];
  const scripts = options.find("-e --expression -f --file") ? given : files.splice(0, 1);
  if (options.find("-i -I --in-place")) return { changes: "edits in place", paths: uses("write", files) };
  const isPlain =
    !options.find("-f --file") &&
    args.every(({ kind }) => kind === "literal") &&
    scripts.every(({ text }) => onlyPrints(text));
  return { changes: isPlain ? undefined : "has a script that may write or run", paths: uses("read", files) };
}

export function awk(args: Arg[]): Behaviour {
  const options = parseOptions(args, "-F -v", { stopAtOperand: true });
  const [script, ...files] = options.operands;
  // Before the first print, `>` compares and `|` is part of a pattern. After it, they may redirect.
  const source = script?.text.replaceAll("||", "") ?? "";
  const afterPrint = source.slice(Math.max(0, source.indexOf("print")));
  const reaches = /system|getline|ARGV|SYMTAB|@|\\\n/.test(source) || (/print/.test(source) && /[>|]/.test(afterPrint));
  const isPlain =
    script?.kind === "literal" &&
    !reaches &&
    options.flags.every(({ name, value }) => ["-F", "-v"].includes(name) && value?.kind === "literal");
  return { changes: isPlain ? undefined : "has a script that may write or run", paths: uses("read", files) };
}
