// pdf.js misses shallow subscripts, turns Arabic ligatures round and cannot name some Latin ones.
// Those words keep the engine's spelling, so that the layout is never worse than the draft.
import { keyOf } from "./keys.ts";
import { RIGHT_TO_LEFT } from "./right-to-left.ts";
import { type Run, UNKNOWN } from "./runs.ts";

const WORD = /[\p{L}\p{M}\p{N}\ufffd]+/gu;
const LIGATURES = ["ffi", "ffl", "ff", "fi", "fl"];

export function respelled(runs: readonly Run[], draft: string): Run[] {
  const known = new Set(draft.match(WORD));
  const formOf = (word: string): string => (RIGHT_TO_LEFT.test(word) ? keyOf(word) : word.normalize("NFKC"));
  const delicate = [...known].filter((word) => /\p{L}[₀-₉]|ل[اأإآ]/u.test(word));
  const spellings = new Map(delicate.map((word) => [formOf(word), word]));
  const respell = (word: string): string => {
    if (known.has(word)) return word;
    if (!word.includes(UNKNOWN)) return spellings.get(formOf(word)) ?? word;
    const guesses = /\p{L}/u.test(word) ? LIGATURES.map((letters) => word.replace(UNKNOWN, letters)) : [];
    return guesses.find((guess) => known.has(guess)) ?? word;
  };
  return runs.map((run) => ({ ...run, text: run.text.replace(WORD, respell) }));
}
