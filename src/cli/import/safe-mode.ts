import { requireMode } from "../../guard/modes.ts";
import { escapeWildcards } from "../../kit/storage/glob.ts";
import { type Content, type Translation, textsOf } from "./translation.ts";

export function fromSafeMode({ mode = "smart", outerAccess, ...rest }: Content): Translation {
  const { name, outside } = requireMode(String(mode));
  return {
    settings: { guard: { mode: outerAccess === true && !outside ? `${name}+` : name } },
    leftOut: Object.keys(rest),
  };
}

export function fromAllowlist({ allow, allowAny, deny, ...rest }: Content): Translation {
  // A rule matches one command. Splitting a line would allow its parts in other company.
  const { single = [], compound = [] } = Object.groupBy(textsOf("allow", allow), (line) =>
    /[|;&<>()$`\n]/.test(line) ? "compound" : "single",
  );
  const ruleFor = (line: string): string => `command:${escapeWildcards(line)}`;
  const programs = textsOf("allowAny", allowAny).map((program) => `${ruleFor(program)} *`);
  return {
    settings: { guard: { allow: [...single.map(ruleFor), ...programs], deny: textsOf("deny", deny).map(ruleFor) } },
    leftOut: [...compound.map((line) => `${JSON.stringify(line)} (not one plain command)`), ...Object.keys(rest)],
  };
}
