// How the benchmark compares text. It imports nothing from the readers, so that it cannot share their mistakes.

const RAISED_OR_LOWERED = /[⁰¹²³⁴-⁹]+|[₀-₉]+/g;
/** A number with its separators, one character of a script that has no spaces, a word, or a tick box. */
const WORD = /\d+(?:[.,]\d+)*|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]|[^\P{L}\u2e80-\ud7ff]+|[☐☒]/gu;

export function wordsOf(text: string): string[] {
  const plain = text.replace(RAISED_OR_LOWERED, " $& ").normalize("NFKD");
  return (
    plain
      .replace(/[\p{M}\p{Lm}\p{Cf}]/gu, "")
      .normalize("NFC")
      .toLowerCase()
      // Poppler turns Arabic's lam-alef ligature round.
      .replace(/[ال]{2,}/g, (letters) => [...letters].sort().join(""))
      .match(WORD) ?? []
  );
}

/** Words run together, so that wrapping and hyphenation do not matter. A number keeps its two ends. */
export function phraseOf(text: string): string {
  return wordsOf(text)
    .map((word) => (/\d/.test(word) ? `(${word})` : word))
    .join("");
}

/** What a reader of the Markdown sees. */
export function visibleText(markdown: string): string {
  return markdown
    .replace(
      /<!-- (?:(?:page|slide|sheet|cell) \d+|[a-zA-Z ,]+(?:\d+%)?) -->|<\/?(?:sup|sub|br|u|s)>|\[\^\w+\]|<a id="[^"]*"><\/a>/g,
      " ",
    )
    .replace(/\]\((?:https?:|mailto:|#)[^)\s]*\)/g, "]")
    .replace(/(?<=\p{L})[*~]+(?=\p{L})|(?<=\d)\*\*+(?=[\d.,])|\\(?=\W)/gu, "");
}

/** The words that `found` holds less often than `wanted` does. */
export function missingWords(wanted: readonly string[], found: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const word of found) left.set(word, (left.get(word) ?? 0) + 1);
  return wanted.filter((word) => {
    const count = left.get(word) ?? 0;
    left.set(word, count - 1);
    return count <= 0;
  });
}

export function holdsInOrder(line: string, phrases: readonly string[]): boolean {
  let from = 0;
  return phrases.every((phrase) => {
    const at = line.indexOf(phrase, from);
    from = at + phrase.length;
    return at >= 0;
  });
}
