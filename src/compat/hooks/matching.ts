// Which occurrences of its event a hook is for: its `matcher`, and its `if`.
import { errorMessage } from "../../kit/output/text.ts";
import type { Dialect } from "../../kit/ports/set-up.ts";
import { globMatcher, wildcardMatcher } from "../../kit/storage/glob.ts";
import { type Bases, meaningsOf } from "../permissions/claude.ts";

/** What a matcher is tried on: a tool, a role, a reason. Without a name, every matcher fits. */
export interface Subject {
  name?: string;
  /** Other names of the same thing. They count only where a matcher spells one out. */
  aliases?: readonly string[];
  /** A tool's input, in Claude Code's terms. */
  input?: Record<string, unknown>;
  /** Whether its command line holds a command of this pattern. */
  runs?(pattern: string): boolean;
}

export type Filter = (subject: Subject, bases: Bases) => boolean;

const NAME_LIST = /^[\w\s,|-]+$/;
const RULE = /^([\w*-]+)\s*(?:\((.*)\))?$/s;
const FILE_TOOLS = /^(Read|Edit|Write|MultiEdit|Grep|Glob)$/;

/** Throws if it is no regular expression. */
export function nameMatcher(written: string, dialect: Dialect): (subject: Subject) => boolean {
  const matcher = written.trim();
  if (matcher === "" || matcher === "*") return () => true;
  const spelled = matcher.replace(/^\^\(?|\)?\$$/g, "").split(/\s*[|,]\s*/);
  const listed = spelled.map(withPiHyphens);
  const pattern = dialect === "claude" && NAME_LIST.test(matcher) ? undefined : compile(matcher);
  return ({ name, aliases = [] }) => {
    if (name === undefined) return true;
    return [name, ...aliases].some((one) => listed.includes(one)) || (pattern?.test(name) ?? false);
  };
}

function compile(matcher: string): RegExp {
  try {
    return new RegExp(withPiHyphens(matcher));
  } catch (error) {
    throw new Error(`its matcher is neither a list of names nor valid (${errorMessage(error)})`);
  }
}

/** Pi writes the hyphens in an MCP tool's name as underscores. */
function withPiHyphens(matcher: string): string {
  return matcher.replace(/mcp__[^|]*/g, (name) =>
    name.replace(/\[.*?\]|\\?-/g, (part) => (part[0] === "[" ? part : "_")),
  );
}

/** From one permission rule, such as `Bash(git push *)`. Throws if it cannot be applied. */
export function filterOf(rule: string): Filter {
  const [, tool = "", specifier = "*"] = RULE.exec(rule.trim()) ?? [];
  if (!tool) throw new Error(`"if" must be one permission rule, such as Bash(git push *)`);
  const fitsInput = specifier === "*" ? undefined : inputFilter(tool, specifier);
  const isServer = /^mcp__(?!.*__)/.test(tool);
  const isTool = wildcardMatcher(withPiHyphens(isServer ? `${tool}__*` : tool));
  return (subject, bases) => {
    // A rule for Edit covers every tool that changes a file.
    const names = [subject.name ?? "", ...(subject.aliases ?? []), ...(subject.name === "Write" ? ["Edit"] : [])];
    return names.some(isTool) && (fitsInput?.(subject, bases) ?? true);
  };
}

function inputFilter(tool: string, specifier: string): Filter {
  const isAboutFile = FILE_TOOLS.test(tool);
  const patternFor = (bases: Bases): string =>
    meaningsOf(`${isAboutFile ? "Read" : tool}(${specifier})`, "deny", bases)[0]?.pattern ?? "*";
  // Also for a file, so that a bad rule is found as it is read.
  const pattern = patternFor({ root: "/", cwd: "/" });
  if (isAboutFile)
    return ({ input }, bases) => globMatcher([patternFor(bases)])(String(input?.file_path ?? input?.path));
  if (tool === "Bash") return (subject) => subject.runs?.(pattern) ?? true;
  return ({ input }) => wildcardMatcher(pattern)(URL.parse(String(input?.url))?.hostname ?? "");
}
