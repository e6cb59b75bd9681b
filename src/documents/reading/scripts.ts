const PLAIN = "0123456789+-−=()";
const FORMS = { sup: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾", sub: "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎" };

export type Script = keyof typeof FORMS;

/** Raised or lowered text: 10⁶ where Unicode has the characters, and a tag where it has not. */
export function inScript(text: string, script: Script): string {
  const core = text.trim();
  if (!/[\p{L}\p{N}()=+−-]/u.test(core)) return text;
  const forms = [...core].map((character) => FORMS[script][PLAIN.indexOf(character)]);
  const marked = forms.every(Boolean) ? forms.join("") : `<${script}>${core}</${script}>`;
  return text.replace(core, () => marked);
}
