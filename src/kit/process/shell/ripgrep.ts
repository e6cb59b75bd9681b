// Which files ripgrep goes through.
import type { Options } from "./options.ts";
import { hasComputedValue, texts } from "./searches.ts";
import type { Sweep } from "./types.ts";

const MARKDOWN = "*.{markdown,md,mdown,mdwn,mdx,mkd,mkdn}";
const PYTHON = "*.{py,pyi}";
const TYPESCRIPT = "*.{ts,tsx,cts,mts}";

/** The common `--type`s. They grow with ripgrep's versions, so each has the globs of several. */
export const FILE_TYPES: ReadonlyMap<string, string[]> = new Map(
  Object.entries({
    c: ["*.{c,h,cats}", "*.{c,h}.in"],
    cpp: ["*.{c,h,cc,hh,cpp,hpp,cxx,hxx,inl}", "*.{c,h,cc,hh,cpp,hpp,cxx,hxx}.in"],
    cs: ["*.cs"],
    css: ["*.{css,scss}"],
    go: ["*.go"],
    html: ["*.{htm,html,ejs}"],
    java: ["*.{java,jsp,jspx,properties}"],
    js: ["*.{js,jsx,cjs,mjs,vue}"],
    json: ["*.{json,sarif}", "composer.lock"],
    kotlin: ["*.{kt,kts}"],
    markdown: [MARKDOWN],
    md: [MARKDOWN],
    php: ["*.{php,php3,php4,php5,php7,php8,pht,phtml}"],
    py: [PYTHON],
    python: [PYTHON],
    ruby: ["*.{rb,rbw,rake,gemspec}", ".irbrc", "Gemfile", "Rakefile", "config.ru"],
    rust: ["*.rs"],
    sql: ["*.{sql,psql}"],
    swift: ["*.swift"],
    toml: ["*.toml", "Cargo.lock"],
    ts: [TYPESCRIPT],
    typescript: [TYPESCRIPT],
    yaml: ["*.{yaml,yml}"],
  }),
);

export function ripgrepSweep(options: Options): Sweep {
  const flags = options.flags.map(({ name }) => name);
  const globbing = options.values("-g --glob --iglob -t --type");
  if (globbing.length > 0 && hasComputedValue(options)) return { isGuess: true };
  const ignoresCase = flags.includes("--glob-case-insensitive");
  const types = texts(options.values("-t --type"));
  const knowsTypes = types.every((type) => FILE_TYPES.has(type)) && !flags.includes("--type-add");
  const unrestricted = flags.filter((name) => name === "-u" || name === "--unrestricted").length;
  const seesHidden = unrestricted > 1 || flags.includes("--hidden") || flags.includes("-.");
  const lifted = flags.filter((name) => name.startsWith("--no-ignore"));
  return {
    globs: [
      ...texts(options.values("-g --glob")).map((text) => ({ text, ignoresCase })),
      ...texts(options.values("--iglob")).map((text) => ({ text, ignoresCase: true })),
    ],
    only: types.length > 0 && knowsTypes ? types.flatMap((type) => FILE_TYPES.get(type) ?? []) : undefined,
    // A type or an ignore file that names a hidden file brings it in.
    skipsHidden: !seesHidden && knowsTypes && !flags.includes("--ignore-file"),
    obeysIgnoreFiles: unrestricted === 0 && lifted.length === 0,
    isGuess:
      !knowsTypes ||
      lifted.some((name) => name !== "--no-ignore") ||
      options.find("-T --type-not -d --max-depth --max-filesize --ignore-file") !== undefined,
  };
}

/** With no path, it searches its input if it has one. `-f -` has used that up. */
export function ripgrepReadsInput(options: Options): boolean {
  return !options.flags.some(({ name }) => name === "--files" || name === "-f" || name === "--file");
}
