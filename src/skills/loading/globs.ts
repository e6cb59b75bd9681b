// Skills that come when a file matching their `globs` is touched.
import { relative } from "node:path";
import { globMatcher, type Matcher, withPlainParentheses } from "../../kit/storage/glob.ts";
import type { Catalogue } from "./catalogue.ts";
import { isForUserOnly, type Listing, openReadable } from "./skill.ts";

export class GlobIndex {
  readonly #catalogue: Catalogue;
  #index: Promise<[Listing, Matcher][]> | undefined;

  constructor(catalogue: Catalogue) {
    this.#catalogue = catalogue;
  }

  /** `paths` gives absolute paths, and is called only if some skill has globs. */
  async matching(paths: () => string[], cwd: string): Promise<Listing[]> {
    this.#index ??= this.#build();
    const index = await this.#index;
    const touched = index.length > 0 ? paths().map((path) => relative(cwd, path)) : [];
    return index.filter(([, matches]) => touched.some(matches)).map(([listing]) => listing);
  }

  async #build(): Promise<[Listing, Matcher][]> {
    const index: [Listing, Matcher][] = [];
    for (const listing of [...this.#catalogue.discovered(), ...this.#catalogue.others]) {
      // One at a time, so that hundreds of skills do not stall Pi.
      await new Promise(setImmediate);
      const [skill] = openReadable([listing]);
      if (!skill || skill.isCommand || isForUserOnly(skill)) continue;
      const globs = skill.fields.globs ?? (skill.origin && skill.fields.paths);
      if (globs) index.push([listing, matcherOf(globs)]);
    }
    return index;
  }
}

/** As in .gitignore: a pattern with no slash matches at any depth, a folder matches all in it, and `!` excludes. */
export function matcherOf(globs: unknown): Matcher {
  const patterns = [globs]
    .flat()
    .flatMap((glob) => String(glob ?? "").match(/(?:\{[^{}]*\}|[^,\n])+/g) ?? [])
    .map((pattern) => pattern.trim());
  const compile = (written: string[]): Matcher => {
    const expanded = written.filter(Boolean).flatMap((pattern) => {
      const bare = withPlainParentheses(pattern).replace(/\/+$/, "");
      const anchored = bare.includes("/") ? bare.replace(/^\.?\//, "") : `**/${bare}`;
      return anchored ? [anchored, `${anchored}/**`] : [];
    });
    return globMatcher(expanded);
  };
  const isIncluded = compile(patterns.filter((pattern) => !pattern.startsWith("!")));
  const isExcluded = compile(patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1)));
  return (path) => isIncluded(path) && !isExcluded(path);
}
