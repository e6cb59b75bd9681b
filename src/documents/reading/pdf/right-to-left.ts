// A PDF stores glyphs where they stand, so text that runs from the right has to be put back in reading order.

export const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;

/** A bracket is stored as the shape that is printed, so a pair comes out back to back. */
export function withBracketsFacing(markdown: string): string {
  const turn = (line: string): string => {
    const brackets = line.replace(/[^()]/g, "");
    const areBackToBack = /^(\)\()+$/.test(brackets) && readsRightToLeft(line);
    return areBackToBack ? line.replace(/[()]/g, (bracket) => (bracket === "(" ? ")" : "(")) : line;
  };
  return RIGHT_TO_LEFT.test(markdown) ? markdown.split("\n").map(turn).join("\n") : markdown;
}

export function readsRightToLeft(text: string): boolean {
  if (!RIGHT_TO_LEFT.test(text)) return false;
  const letters = text.match(/\p{L}/gu) ?? [];
  return letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length * 2 >= letters.length;
}

/** A stretch in the other direction keeps its own order, with the spaces and signs inside it. */
export function inReadingOrder(pieces: readonly string[]): string {
  const isBackwards = readsRightToLeft(pieces.join(""));
  const directionOf = (piece: string): string => {
    if (!/[\p{L}\p{N}]/u.test(piece)) return "-";
    const isLeftward = /\p{L}/u.test(piece) && RIGHT_TO_LEFT.test(piece);
    return isLeftward === isBackwards ? "m" : "o";
  };
  const stretches = [
    ...pieces
      .map(directionOf)
      .join("")
      .matchAll(/o(?:-*o)*|./g),
  ].map(({ index, 0: { length } }) => pieces.slice(index, index + length));
  const ordered = isBackwards ? stretches.reverse() : stretches.map((stretch) => stretch.reverse());
  return ordered.flat().join("");
}
