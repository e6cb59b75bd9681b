// What Claude Code makes of an instruction file's text.
import { errorMessage } from "../../kit/output/text.ts";
import { readFrontmatter } from "../../kit/settings/frontmatter.ts";

/** A fenced block, or a comment that starts its line. */
const FENCE_OR_COMMENT =
  /^ {0,3}(`{3,}|~{3,})[^\n]*\n.*?(?:^ {0,3}\1[`~]*[ \t]*$|$(?!\n))|^[ \t]*(<!--).*?(?:-->[ \t]*\n?|$(?!\n))/gms;
const CODE_SPAN = /(`+)[^`]+?\1/g;
const IMPORT = /(?<=^|[\s(*_])@((?:\\ |[^\s`])+)/g;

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

/** A rule's text, and the globs of its `paths`. One whose frontmatter cannot be read applies everywhere. */
export function splitRule(text: string): { body: string; globs: string[]; problem?: string } {
  try {
    const { fields, body } = readFrontmatter(text);
    return { body, globs: globsIn(fields) };
  } catch (error) {
    return { body: text, globs: [], problem: errorMessage(error) };
  }
}

function globsIn(fields: Record<string, unknown>): string[] {
  const [, written = []] = Object.entries(fields).find(([key]) => /^(paths|globs)$/i.test(key)) ?? [];
  const globs = [written ?? []].flat().flatMap((list) => String(list).match(/(?:\{[^}]*\}|[^,])+/g) ?? []);
  return globs.map((glob) => glob.trim().replace(/^["']|["']$/g, "")).filter(Boolean);
}
