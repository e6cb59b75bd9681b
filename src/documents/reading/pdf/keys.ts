// How printed text and written text are compared.

/** Letters, numbers, ticks and fraction bars alone, so that wrapping, hyphens and markup do not count. `3 0`, `3⁰` and `30` all differ. */
export function keyOf(text: string): string {
  return (
    text
      .replace(/<\/?s>/g, "")
      .replace(/[⁰¹²³⁴-⁹]+|[₀-₉]+/g, " $& ")
      .replace(/<\/?(?:su[bp]|br)>|(?<=\])\((?:https?|mailto):[^)\s]*\)/g, " ")
      .normalize("NFKD")
      .toLowerCase()
      .replace(/\p{N}+|[^\p{L}\p{N}⁄✓✔✗✘]+|\p{Lm}/gu, (piece) => (/\p{N}/u.test(piece) ? `<${piece}>` : ""))
      // Readers differ on which half of Arabic's lam-alef ligature comes first.
      .replace(/[ال]{2,}/g, (letters) => [...letters].sort().join(""))
  );
}

const piecesOf = (key: string): string[] => key.match(/<[^>]*>|./gu) ?? [];

/** The letters and numbers that are printed more often than they are written. */
export class Shortfall {
  readonly #counts = new Map<string, number>();

  constructor(printed: string, written: string) {
    this.#add(printed, 1);
    this.#add(written, -1);
  }

  get isEmpty(): boolean {
    return this.#counts.values().every((count) => count <= 0);
  }

  /** Takes a key's letters and numbers out, if all of them are short. */
  take(key: string): boolean {
    this.#add(key, -1);
    const wasShort = piecesOf(key).every((piece) => (this.#counts.get(piece) ?? 0) >= 0);
    if (!wasShort) this.#add(key, 1);
    return wasShort;
  }

  #add(key: string, step: number): void {
    for (const piece of piecesOf(key)) this.#counts.set(piece, (this.#counts.get(piece) ?? 0) + step);
  }
}
