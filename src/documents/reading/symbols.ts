// In a symbol font the stored letter is not the printed one: "m" prints as µ, and 50 µg would read as 50 mg.

// From character 0x20, and from 0xA0, of Adobe's Symbol encoding.
const SYMBOL_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH =
  "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\ufffd⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭";

/** The dingbats that carry meaning: boxes, ticks, bullets and arrows. Each pair is the stored and the printed sign. */
const DINGBATS: Record<string, string> = {
  wingdings: "o☐p☐q☐r☐¨☐x☒ý☒þ☒û✗ü✓l●n■u◆§▪·•Ÿ•\x9f•¡○Ø➢v❖J☺K😐L☹ß←à→á↑â↓ç←è→é↑ê↓ï⇦ð⇨(☎*✉«★",
  "wingdings 2": "£☐*☐O✗P✓Q☒R☒S☒T☒",
  webdings: "a✓r✗c☐",
};

export function isSymbolFont(font: string): boolean {
  return /^(symbol(mt)?|wingdings( \d)?|webdings|mt extra|zapf ?dingbats)$/i.test(font);
}

/** What `text` looks like in that font. A sign that is not known here is named, not guessed. */
export function fromSymbolFont(text: string, font: string): string {
  const name = font.toLowerCase();
  const dingbats = [...(DINGBATS[name] ?? "")];
  // Word stores the same signs from U+F020 as well.
  return text.replace(/[!-\xff\uf020-\uf0ff]/g, (character) => {
    const code = character.charCodeAt(0) % 0x100;
    if (code === 0x20) return " ";
    const at = dingbats.findIndex((stored, index) => index % 2 === 0 && stored.charCodeAt(0) === code);
    const symbol = code < 0xa0 ? SYMBOL_LOW[code - 0x20] : SYMBOL_HIGH[code - 0xa0];
    const sign = name.startsWith("symbol") ? symbol : at >= 0 ? dingbats[at + 1] : undefined;
    return sign ?? `(${font} sign ${code})`;
  });
}
