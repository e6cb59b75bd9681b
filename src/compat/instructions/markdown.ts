// What Claude Code makes of an instruction file's text.

/** A fenced block, or a comment that starts its line. */
const FENCE_OR_COMMENT =
  /^ {0,3}(`{3,}|~{3,})[^\n]*\n.*?(?:^ {0,3}\1[`~]*[ \t]*$|$(?!\n))|^[ \t]*(<!--).*?(?:-->[ \t]*\n?|$(?!\n))/gms;
const CODE_SPAN = /(`+)[^`]+?\1/g;
const IMPORT = /(?<=^|[\s(*_])@((?:\\ |[^\s`])+)/g;
const FRONTMATTER = /^\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|$)/ms;

export function withoutComments(text: string): string {
  return text.replace(FENCE_OR_COMMENT, (whole, _fence, comment) => (comment && whole.includes("-->") ? "" : whole));
}

/** For each `@path` outside code, the paths that it can mean: as written, then without what ends the sentence. */
export function importsIn(text: string): string[][] {
  const prose = text.replace(FENCE_OR_COMMENT, "").replace(CODE_SPAN, "");
  return [...prose.matchAll(IMPORT)].map(([, written = ""]) => {
    const path = written.replaceAll("\\ ", " ");
    return [...new Set([path, path.replace(/(#[\w-]*)?[.,;:!?)*_"']*$/, "")])];
  });
}

/**
 * A rule's text, and the globs of its `paths`. These are read line by line: `paths: *.sql` is no valid YAML, and is
 * written all the time.
 */
export function splitRule(text: string): { body: string; globs: string[] } {
  const found = FRONTMATTER.exec(text);
  if (found?.index !== 0) return { body: text, globs: [] };
  const field = /^(?:paths|globs)[ \t]*:(.*(?:\n(?:[ \t]|-|#|$).*)*)/im.exec(found[1] ?? "")?.[1] ?? "";
  const lines = field.split("\n").map((line) =>
    line
      .replace(/(^|\s)#.*/, "")
      .replace(/^\s*-\s+/, "")
      .trim(),
  );
  const list = lines
    .filter(Boolean)
    .join(",")
    .replace(/^\[(.*)\]$/, "$1");
  const globs = (list.match(/(?:\{[^}]*\}|[^,])+/g) ?? []).map((glob) => glob.trim().replace(/^["']|["']$/g, ""));
  return { body: text.slice(found[0].length), globs: globs.filter(Boolean) };
}
