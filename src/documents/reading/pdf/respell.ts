// pdf.js misses shallow subscripts, turns Arabic ligatures round and cannot name some Latin ones.
// Those words keep the engine's spelling, so that the layout is never worse than the draft.
import { keyOf } from "./keys.ts";
import { RIGHT_TO_LEFT } from "./right-to-left.ts";
import { type Run, UNKNOWN } from "./runs.ts";

const WORD = /[\p{L}\p{M}\p{N}\ufffd]+/gu;
const TOUCHING_EMS = 0.12;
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
  // A ligature is often a run by itself, in the middle of its word.
  const ligatureAt = (index: number): string | undefined => {
    const before = touches(runs[index - 1], runs[index]) ? /\p{L}*$/u.exec(runs[index - 1]?.text ?? "")?.[0] : "";
    const after = touches(runs[index], runs[index + 1]) ? /^\p{L}*/u.exec(runs[index + 1]?.text ?? "")?.[0] : "";
    return before || after ? LIGATURES.find((letters) => known.has(`${before}${letters}${after}`)) : undefined;
  };
  return runs.map((run, index) => ({
    ...run,
    text: (run.text === UNKNOWN && ligatureAt(index)) || run.text.replace(WORD, respell),
  }));
}

function touches(left: Run | undefined, right: Run | undefined): boolean {
  return (
    left !== undefined && right !== undefined && Math.abs(right.x - left.x - left.width) < right.size * TOUCHING_EMS
  );
}
