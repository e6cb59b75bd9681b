// The arguments of another agent's command or skill. Claude Code's first is `$0`, and Codex's is `$1`.
import { shellQuote } from "../../kit/process/processes.ts";
import { namesIn } from "../../kit/settings/frontmatter.ts";
import type { Skill } from "./skill.ts";

/** Wider than what is filled in, which depends on the arguments. */
export const PLACEHOLDER = /\\?\$(?:\$|ARGUMENTS\[\d+\]|\{\w+\}|\d+|[A-Za-z_]\w*)/g;
const WORD = /(?:"[^"]*"|(?<![^\s=])'[^']*'|\S)+/g;

export interface Places {
  project: string;
  session: string;
}

/** A text, and the words that it is in a command. */
interface Value {
  text: string;
  words: string[];
}

export class Arguments {
  /** Whether a placeholder has taken any of them. */
  wereUsed = false;
  readonly #isCodex: boolean;
  readonly #typed = new Map<string, Value>();
  readonly #places = new Map<string, Value>();

  constructor({ origin, fields, folder }: Skill, typed: string, { project, session }: Places) {
    this.#isCodex = origin?.dialect === "codex";
    if (!origin) return;
    const words = (typed.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|(?<![^=])'([^']*)'/g, "$1$2"));
    this.#typed.set("$ARGUMENTS", { text: typed, words });
    for (const [key, text] of this.#isCodex ? codexValues(words) : claudeValues(words, namesIn(fields.arguments))) {
      this.#typed.set(key, { text, words: [text] });
    }
    const { root, data } = origin.plugin ?? {};
    const places = {
      SKILL_DIR: folder,
      PROJECT_DIR: project,
      SESSION_ID: session,
      PLUGIN_ROOT: root,
      PLUGIN_DATA: data,
    };
    for (const [name, text] of Object.entries(places)) {
      if (text) this.#places.set(`\${CLAUDE_${name}}`, { text, words: [text] });
    }
  }

  inText(text: string): string {
    return text.replace(PLACEHOLDER, (written) => {
      if (written === "$$" && this.#isCodex) return "$";
      if (written.startsWith("\\") && this.#typed.has(written.slice(1))) return written.slice(1);
      return this.#valueOf(written)?.text ?? written;
    });
  }

  /** Quoted for where each stands, so that an argument never becomes shell syntax. */
  inCommand(command: string): string {
    return command.replace(PLACEHOLDER, (written, at: number) => {
      const value = this.#valueOf(written);
      if (!value) return written;
      const quote = openQuoteIn(command.slice(0, at));
      return quote ? `${quote}${shellQuote(value.text)}${quote}` : value.words.map(shellQuote).join(" ");
    });
  }

  #valueOf(written: string): Value | undefined {
    const typed = this.#typed.get(written);
    if (typed) this.wereUsed = true;
    return typed ?? this.#places.get(written);
  }
}

/** A number with no argument stays as it is, since `$1` may be a price or part of a script. */
function claudeValues(words: string[], names: string[]): [string, string][] {
  return [
    ...words.flatMap((word, index): [string, string][] => [
      [`$${index}`, word],
      [`$ARGUMENTS[${index}]`, word],
    ]),
    ...names.map((name, index): [string, string] => [`$${name}`, words[index] ?? ""]),
  ];
}

function codexValues(words: string[]): [string, string][] {
  const numbered = Array.from({ length: 9 }, (_, index): [string, string] => [`$${index + 1}`, words[index] ?? ""]);
  const named = words.flatMap((word): [string, string][] => {
    const [, key, value = ""] = /^([A-Z][A-Z\d_]*)=(.*)$/s.exec(word) ?? [];
    return key ? [[`$${key}`, value]] : [];
  });
  return [...numbered, ...named];
}

/** The quote that is open at the end of a command's beginning. `$(` starts afresh, even within double quotes. */
function openQuoteIn(start: string): string | undefined {
  const open: string[] = [];
  for (const [token] of start.matchAll(/\\[^']|\$\(|["'()]/g)) {
    const innermost = open.at(-1);
    const closes = token === ")" ? innermost?.endsWith("(") : token === innermost && !token.endsWith("(");
    if (closes) open.pop();
    else if (innermost === "'" || token.startsWith("\\") || token === ")") continue;
    else if (innermost !== '"' || token === "$(") open.push(token);
  }
  return open.at(-1)?.endsWith("(") ? undefined : open.at(-1);
}
