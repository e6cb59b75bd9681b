import type { Arg } from "./types.ts";

export interface Options {
  flags: { name: string; value?: Arg }[];
  operands: Arg[];
  /** The first of these flags that was given. `names` is separated by spaces. */
  find(names: string): string | undefined;
  values(names: string): Arg[];
}

/**
 * Splits arguments as getopt does. `valued` lists the flags that take a value; the value of a flag
 * that is not listed counts as an operand, which errs towards asking.
 */
export function parseOptions(args: readonly Arg[], valued = "", { stopAtOperand = false } = {}): Options {
  const takesValue = new Set(valued.split(" "));
  const flags: Options["flags"] = [];
  let operands: Arg[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as Arg;
    const isFlag = arg.kind === "literal" && /^-./s.test(arg.text);
    if (isFlag ? arg.text === "--" : stopAtOperand) {
      operands = operands.concat(args.slice(isFlag ? index + 1 : index));
      break;
    }
    if (!isFlag) {
      operands.push(arg);
    } else if (arg.text.startsWith("--")) {
      const [, name = "", text] = /^([^=]*)(?:=(.*))?$/s.exec(arg.text) ?? [];
      const next = text === undefined && takesValue.has(name) ? args[++index] : undefined;
      flags.push({ name, value: text === undefined ? next : { ...arg, text } });
    } else {
      for (let at = 1; at < arg.text.length; at++) {
        const name = `-${arg.text[at]}`;
        if (!takesValue.has(name)) {
          flags.push({ name });
          continue;
        }
        const text = arg.text.slice(at + 1);
        flags.push({ name, value: text ? { ...arg, text } : args[++index] });
        break;
      }
    }
  }
  // `--exclude` is a flag of its own, and no short form of `--exclude-from`.
  const means = (name: string, full: string): boolean => (takesValue.has(name) ? name === full : spells(name, full));
  const named = (names: string): Options["flags"] =>
    flags.filter(({ name }) => names.split(" ").some((full) => means(name, full)));
  return {
    flags,
    operands,
    find: (names) => named(names)[0]?.name,
    values: (names) => named(names).flatMap(({ value }) => value ?? []),
  };
}

/** Programs accept the start of a long flag for the whole: `sort --out=x`. */
function spells(given: string, full: string): boolean {
  return given === full || (given.startsWith("--") && full.startsWith(given));
}
