import type { AgentMessage } from "@earendil-works/pi-agent-core";

type Replace = (text: string) => string;

const LETTER = "[\\p{L}\\p{N}_]";
/** Paths, addresses, tags, and code in backticks. */
const VERBATIM = [
  "<location>[^<]*</location>",
  "</?\\w[^<>\\n]*>",
  "`[^`\\n]*`",
  "(?<![^\\s<>])[^\\s<>/\\\\]*[/\\\\][^\\s<>]*",
];

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** Replaces whole words in any letter case. Text that already is a replacement stays, so a second pass changes nothing. */
export function wordReplacer(words: Record<string, string>, folders: readonly string[] = []): Replace {
  const targets = new Set(Object.values(words));
  const replacements = new Map(Object.entries(words).map(([word, target]) => [word.trim().toLowerCase(), target]));
  const phrases = [...replacements.keys(), ...targets]
    .filter((phrase) => phrase.trim())
    .sort((a, b) => b.length - a.length);
  if (phrases.length === 0) return (text) => text;
  const verbatim = [...folders.map((folder) => `${literal(folder)}[^\\s<>]*`), ...VERBATIM].join("|");
  // Not a part of `pi-rig`, `.pi`, `pi.json` or `@pi`.
  const whole = `(?<!${LETTER}|[.@$-])(?:${phrases.map(literal).join("|")})(?!${LETTER}|[.@-]${LETTER})`;
  const pattern = new RegExp(`(${verbatim})|${whole}`, "giu");
  return (text) =>
    text.replace(pattern, (found, kept?: string) =>
      kept || targets.has(found) ? found : (replacements.get(found.toLowerCase()) ?? found),
    );
}

export function rewriteMessages(messages: AgentMessage[], replace: Replace): AgentMessage[] {
  return messages.map((message) => {
    if (message.role !== "system") return message;
    const { content, sections } = message;
    const named = Object.entries(sections ?? {}).map(([name, text]) => [
      name,
      name === "cwd" ? text : text && replace(text),
    ]);
    return {
      ...message,
      content:
        typeof content === "string" ? replace(content) : content.map((part) => ({ ...part, text: replace(part.text) })),
      ...(sections && { sections: Object.fromEntries(named) }),
    };
  });
}
