const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
/** Past this, letters and Roman numerals only grow long. */
const LARGEST_SPELLED = 4000;
const ORDINALS: Record<string, string> = { one: "st", two: "nd", few: "rd" };

function roman(number: number): string {
  const [letters = "", value = 0] = ROMAN.find(([, value]) => value <= number) ?? [];
  return letters && letters + roman(number - value);
}

/** After z come aa, bb, cc. */
function letter(number: number): string {
  return String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
}

/** A list's number in one of Word's formats. Any other format, such as words, keeps its value in digits. */
export function spellNumber(number: number, format: string): string {
  if (format === "none") return "";
  if (format === "decimalZero") return String(number).padStart(2, "0");
  if (format === "ordinal")
    return number + (ORDINALS[new Intl.PluralRules("en", { type: "ordinal" }).select(number)] ?? "th");
  const [, letterCase, kind] = /^(lower|upper)(Roman|Letter)$/.exec(format) ?? [];
  if (!kind || number < 1 || number > LARGEST_SPELLED) return String(number);
  const spelled = kind === "Roman" ? roman(number) : letter(number);
  return letterCase === "upper" ? spelled.toUpperCase() : spelled;
}
