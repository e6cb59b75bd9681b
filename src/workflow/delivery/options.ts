export interface Options {
  flags: Set<string>;
  values: Map<string, string>;
  /** What follows the options. */
  text: string;
}

const OPTION = /^--([a-z-]+)(?:=|\s+|$)/i;
const VALUE = /^(?:"([^"]*)"|'([^']*)'|((?!--)\S+))\s*/;
/** Unquoted, a focus runs to the next option. */
const PHRASE = /^(?:"([^"]*)"|'([^']*)'|((?!--).+?)(?=\s+--[a-z]|$))\s*/s;

/** Options come first, so that a goal such as "add a --force flag" stays text. */
export function parseOptions(command: string, args: string, known: { flags: string[]; values: string[] }): Options {
  const options: Options = { flags: new Set(), values: new Map(), text: args.trim() };
  for (let match = OPTION.exec(options.text); match; match = OPTION.exec(options.text)) {
    const name = match[1]?.toLowerCase() ?? "";
    options.text = options.text.slice(match[0].length);
    if (known.flags.includes(name) && !match[0].endsWith("=")) options.flags.add(name);
    else if (known.values.includes(name)) {
      const [whole = "", ...spellings] = (name === "focus" ? PHRASE : VALUE).exec(options.text) ?? [];
      const value = spellings.find(Boolean);
      if (!value) throw new Error(`--${name} needs a value.`);
      options.values.set(name, value);
      options.text = options.text.slice(whole.length);
    } else {
      const usage = [...known.values.map((one) => `--${one} <value>`), ...known.flags.map((one) => `--${one}`)];
      throw new Error(`/${command} has no option ${match[0].trim()}. It takes ${usage.join(", ")}.`);
    }
  }
  return options;
}
