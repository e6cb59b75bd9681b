// Another agent's rule for paths, in which `*` stops at a slash. An ask or deny rule covers all below what it matches.
import type { ForeignRule } from "../../kit/ports/set-up.ts";
import { globMatcher, type Matcher } from "../../kit/storage/glob.ts";
import type { Anchors } from "./rule-spellings.ts";
import type { Rule } from "./rules.ts";

/** The folders before the first wildcard. */
const FIXED_PART = /^(?:\/(?:\\.|[^/*?[{\\])*(?=\/|$))*/;

export function compileGlob({ kind, pattern, list, source }: ForeignRule, { files, ignoresCase }: Anchors): Rule {
  const fixed = FIXED_PART.exec(pattern)?.[0] ?? "";
  const rest = pattern.slice(fixed.length);
  const base = fixed.replace(/\\(.)/g, "$1");
  // A path is judged by where its links lead.
  const bases = [...new Set([base, base && files.real(base)])];
  const matcher = (nocase: boolean): Matcher => {
    const fold = (text: string): string => (nocase ? text.toLowerCase() : text);
    let below: Matcher | undefined;
    return (path) =>
      bases.some((one) => {
        if (!fold(`${path}/`).startsWith(fold(`${one}/`))) return false;
        below ??= globMatcher(
          list === "allow" && rest.includes("*") ? [rest.slice(1)] : [rest.slice(1), `${rest.slice(1)}/**`],
          { nocase },
        );
        return isWhole(rest) || below(path.slice(one.length + 1));
      });
  };
  const matches = matcher(ignoresCase);
  return {
    source,
    kind,
    pattern,
    meanings: [base + rest],
    isExact: rest === "",
    targets: isWhole(rest) && base !== "" ? [base] : [],
    matches,
    nearlyMatches: list === "allow" ? matches : matcher(true),
  };
}

function isWhole(rest: string): boolean {
  return rest === "" || rest === "/**" || rest === "/**/*";
}
