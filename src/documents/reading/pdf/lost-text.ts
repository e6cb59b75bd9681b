import type { Line } from "./lines.ts";

const wordsOf = (text: string): string[] =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Appends text that is on the page but not in its Markdown: the engine drops repeated lines and stray table cells. */
export function withLostText(markdown: string, lines: readonly Line[]): string {
  const kept = wordsOf(markdown.replace(/<\/?\w+>/g, "")).join("");
  const isLost = ({ text }: { text: string }): boolean => {
    const words = wordsOf(text).filter((word) => word.length > 2);
    return words.filter((word) => !kept.includes(word)).length > words.length / 2;
  };
  const lost = withoutRunningLines(lines)
    .map(({ items }) =>
      items
        .filter(isLost)
        .map(({ text }) => text.trim())
        .join(" "),
    )
    .filter(Boolean);
  return lost.length > 0 ? `${markdown}\n\n<!-- also on this page -->\n${lost.join("\n")}` : markdown;
}

/** A running header or footer is the highest or lowest line, well clear of the rest. */
function withoutRunningLines(lines: readonly Line[]): Line[] {
  const heights = [...new Set(lines.map(({ y }) => Math.round(y)))].sort((a, b) => a - b);
  const edges = [heights.slice(0, 2), heights.slice(-2).reverse()];
  return lines.filter(
    ({ y, size }) => !edges.some(([edge, next = 0]) => Math.round(y) === edge && Math.abs(y - next) > size * 1.8),
  );
}
