// Compares the Markdown of a PDF with what poppler finds on each page.
import { execFileSync } from "node:child_process";
import { type Element, parser } from "./package-xml.ts";
import { holdsInOrder, missingWords, phraseOf, visibleText, wordsOf } from "./words.ts";

interface Box {
  text: string;
  left: number;
  right: number;
  top: number;
  bottom: number;
}

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;
const isAmount = ({ text }: Box): boolean => /^[^\p{L}]*\d[^\p{L}]*$/u.test(text);
const isProse = ({ text }: Box): boolean => wordsOf(text).filter((word) => !/\d/.test(word)).length >= 5;

/** The differences on each page, from the first. */
export function comparePdf(path: string, markdown: string): string[][] {
  const poppler = (...flags: string[]): string =>
    execFileSync("pdftotext", ["-q", "-cropbox", ...flags, path, "-"], { encoding: "utf8", maxBuffer: 2 ** 29 });
  const texts = poppler("-layout").split("\f");
  const ours = markdown.split(/<!-- page \d+ -->/).slice(1);
  const document = parser.parseFromString(poppler("-bbox-layout"), "text/html");
  return [...document.querySelectorAll("page")].map((page, index) => {
    const shown = visibleText(ours[index] ?? "");
    // Poppler may give raised letters, as in 45th, a line of their own.
    const level = visibleText((ours[index] ?? "").replace(/<sup>\w+<\/sup>/g, ""));
    const blocks = [...page.querySelectorAll("block")].map((block) => [...block.querySelectorAll("line")].map(boxOf));
    // Poppler's boxes hold right-to-left text backwards, so only its words are compared.
    const ordered = blocks.map((lines) => lines.filter(({ text }) => phraseOf(text) && !RIGHT_TO_LEFT.test(text)));
    return [
      ...lostWords(texts[index] ?? "", shown),
      ...brokenProse(ordered, shown, level),
      ...brokenRows(ordered.flat(), shown),
    ];
  });
}

function boxOf(line: Element): Box {
  const edge = (name: string): number => Number(line.getAttribute(name));
  const text = [...line.querySelectorAll("word")].map((word) => word.textContent).join(" ");
  return { text, left: edge("xmin"), right: edge("xmax"), top: edge("ymin"), bottom: edge("ymax") };
}

function lostWords(printed: string, shown: string): string[] {
  const missing = missingWords(wordsOf(printed), wordsOf(shown));
  // Programs differ on where a word ends, so a word may be present as part of another. A number may not.
  const lostLetters = new Set(missingWords([...phraseOf(printed)], [...phraseOf(shown)]));
  const page = phraseOf(shown);
  // Poppler runs a raised digit into the number before it.
  const flattened = new Set(wordsOf(shown.normalize("NFKC")));
  const isRaised = (word: string): boolean => flattened.has(word) && !page.includes(`(${word})`);
  const isLost = (word: string): boolean =>
    /\d/.test(word) ? !isRaised(word) : !page.includes(word) || [...word].every((letter) => lostLetters.has(letter));
  const negatives = printed.match(/(?<!\S)[-−]\d+(?:[.,]\d+)*/g) ?? [];
  const unsigned = negatives.filter(
    (number) => !shown.normalize("NFKC").replaceAll("−", "-").includes(number.replace("−", "-")),
  );
  return [...missing.filter(isLost), ...unsigned].map((word) => `lost "${word}"`);
}

/** In a paragraph, each line runs on into the next. */
function brokenProse(blocks: readonly Box[][], shown: string, level: string): string[] {
  const letters = (text: string): string => phraseOf(text).replace(/\([^)]*\)/g, "");
  const page = `${letters(shown)} ${letters(level)}`;
  // Cells that wrap stand side by side in a table or a layout, where their lines are still in their rows.
  const besideOthers = shown
    .split("\n")
    .filter((line) => /\S {2,}\S|^\|/.test(line))
    .map(letters)
    .join("\n");
  return blocks.flatMap((lines) =>
    lines.flatMap((line, index) => {
      const next = lines[index + 1];
      if (!isProse(line)) return [];
      if (!page.includes(letters(line.text))) return [`broke up "${line.text}"`];
      const isParagraph = next && isProse(next) && next.top > line.top + 2 && lines.filter(isProse).length >= 4;
      if (!isParagraph || page.includes(letters(`${line.text} ${next.text}`))) return [];
      const isColumn = lines.filter((other) => isProse(other) && !/^\p{Lu}/u.test(other.text)).length >= 6;
      return !isColumn && besideOthers.includes(letters(line.text)) ? [] : [`interleaved after "${line.text}"`];
    }),
  );
}

/** A number that stands alone shares a line with its neighbour, and no line with the number below it. */
function brokenRows(boxes: readonly Box[], shown: string): string[] {
  const lines = shown.split("\n").map(phraseOf);
  const level = boxes.filter((box) => box.text.length < 3 || box.right - box.left > box.bottom - box.top);
  const rows = level.filter(isAmount).flatMap((amount) => {
    const beside = level.filter((box) => box !== amount && Math.abs(box.bottom - amount.bottom) < 1.5);
    const before = beside.filter((box) => box.right <= amount.left).sort((a, b) => b.right - a.right)[0];
    const after = beside.filter((box) => box.left >= amount.right).sort((a, b) => a.left - b.left)[0];
    const pair = before ? [before, amount] : after ? [amount, after] : [];
    return pair.length > 0 ? [{ amount, pair, phrases: pair.map(({ text }) => phraseOf(text)) }] : [];
  });
  return rows.flatMap((row) => {
    const column = rows.filter(
      ({ amount }) =>
        amount !== row.amount &&
        amount.left < row.amount.right &&
        amount.right > row.amount.left &&
        Math.abs(amount.top - row.amount.top) < 50,
    );
    // One number by itself, such as a page's, is no table.
    if (column.length === 0) return [];
    const name = row.pair.map(({ text }) => text).join(" | ");
    const holding = lines.filter((line) => holdsInOrder(line, row.phrases));
    if (holding.length === 0) return [`split the row "${name}"`];
    const below = column.filter(({ amount }) => amount.top > row.amount.top + 2);
    const printedRow = level
      .filter((box) => Math.abs(box.bottom - row.amount.bottom) < 4)
      .sort((a, b) => a.left - b.left);
    const own = phraseOf(printedRow.map(({ text }) => text).join(" "));
    const holdsAnother = (line: string): boolean =>
      below.some(({ phrases }) => holdsInOrder(line, phrases) && !holdsInOrder(own, phrases));
    return holding.every(holdsAnother) ? [`joined the row "${name}" to the next`] : [];
  });
}
