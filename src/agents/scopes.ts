import { splitGlob } from "../kit/storage/glob.ts";
import { isWithin } from "../kit/storage/paths.ts";

/** The folder or file above a pattern's first wildcard. */
function fixedPart(pattern: string): string {
  return splitGlob(pattern).base || "/";
}

/** Whether two write scopes could name the same file. It errs towards yes. */
export function scopesOverlap(a: readonly string[] = [], b: readonly string[] = []): boolean {
  return a.map(fixedPart).some((one) => b.map(fixedPart).some((other) => isWithin(one, other) || isWithin(other, one)));
}

/** Whether everything that `inner` names is surely within `outer`. */
export function scopeContains(outer: readonly string[], inner: readonly string[]): boolean {
  const covers = (allowed: string, wanted: string): boolean => {
    const folder = allowed.replace(/\/\*\*$/, "");
    return allowed === wanted || (fixedPart(folder) === folder && isWithin(folder, fixedPart(wanted)));
  };
  return inner.every((wanted) => outer.some((allowed) => covers(allowed, wanted)));
}
