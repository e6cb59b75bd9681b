// sed and awk: their scripts decide whether they only read.
import { parseOptions } from "./options.ts";
import { type Arg, type Behaviour, uses } from "./types.ts";

// sed ends a pattern at an unescaped delimiter outside brackets, so brackets holding one are not accepted.
const PATTERN = String.raw`/(?:\\.|\[[^\]/\n]*\]|[^\\/[\n])*/I?`;
const ADDRESS = String.raw`(?:[+~]?\d+(?:~\d+)?|\$|${PATTERN})`;
const SUBSTITUTE = String.raw`s(?<end>[/|#@,:!_])(?:\\.|\[(?:(?!\k<end>)[^\]\n])*\]|(?!\k<end>)[^\\[\n])*\k<end>(?:\\.|(?!\k<end>)[^\\\n])*\k<end>[gpiImM\d]*`;
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${ADDRESS}(?:,${ADDRESS})? *)?(?:! *)?(?:\{|(?:${SUBSTITUTE}|[pPdDnNgGhHxlqQ=}]) *(?=[;}\n]|$))`,
  "y",
);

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
