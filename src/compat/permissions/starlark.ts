// As much of Starlark as a rules file needs: calls whose arguments are strings and lists. Nothing is evaluated.

const TOKEN = /#[^\n]*|r?"""[\s\S]*?"""|r?'''[\s\S]*?'''|r?"(?:\\.|[^"\\\n])*"|r?'(?:\\.|[^'\\\n])*'|\w+|\n|\S/g;
const STRING = /^(r?)("""|'''|"|')(.*)\2$/s;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t" };
const MAX_DEPTH = 10;

export type Value = string | Value[];

export interface Statement {
  line: number;
  text: string;
  name: string;
  /** By keyword or position. Undefined unless it is a call with literal arguments, at the top level. */
  args?: Map<string | number, Value>;
}

export function statementsIn(source: string): Statement[] {
  const statements: Statement[] = [];
  let tokens: string[] = [];
  let line = 1;
  let start = { line, isIndented: false };
  let depth = 0;
  const finish = (): void => {
    if (tokens.length === 0) return;
    // One that is indented may stand under a condition.
    const args =
      start.isIndented && statements.at(-1)?.args === undefined && statements.length > 0
        ? undefined
        : argumentsOf(tokens);
    statements.push({ line: start.line, text: tokens.join(" "), name: tokens[0] ?? "", args });
    tokens = [];
  };
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (token === "\n" && depth <= 0) finish();
    if (token !== "\n" && !token.startsWith("#")) {
      if (tokens.length === 0) start = { line, isIndented: /[ \t]/.test(source[index - 1] ?? "") };
      tokens.push(token);
    }
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token)) depth--;
    line += token.split("\n").length - 1;
  }
  finish();
  return statements;
}

function argumentsOf(tokens: string[]): Statement["args"] {
  if (tokens[1] !== "(" || tokens.at(-1) !== ")") return undefined;
  // Last first, so that each is taken from the end.
  const rest = tokens.slice(2, -1).reverse();
  const args: NonNullable<Statement["args"]> = new Map();
  while (rest.length > 0) {
    const key = rest.at(-2) === "=" ? (rest.splice(-2)[1] ?? "") : args.size;
    const value = takeValue(rest, 0);
    if (value === undefined || (rest.length > 0 && rest.pop() !== ",")) return undefined;
    args.set(key, value);
  }
  return args;
}

function takeValue(rest: string[], depth: number): Value | undefined {
  const token = rest.pop() ?? "";
  if (token !== "[") return stringOf(token);
  const items: Value[] = [];
  while (rest.at(-1) !== "]") {
    const item = depth < MAX_DEPTH ? takeValue(rest, depth + 1) : undefined;
    if (item === undefined || (rest.at(-1) !== "]" && rest.pop() !== ",")) return undefined;
    items.push(item);
  }
  rest.pop();
  return items;
}

function stringOf(token: string): string | undefined {
  const [, raw, , text] = STRING.exec(token) ?? [];
  return raw ? text : text?.replace(/\\(.)/gs, (_whole, letter: string) => ESCAPES[letter] ?? letter);
}
