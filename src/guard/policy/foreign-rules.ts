// Rules in a syntax that no list understands: a regular expression, a list, or another agent's.
import { behaviourOf } from "../../kit/process/shell/programs.ts";
import { literal } from "../../kit/process/shell/types.ts";
import { PATH_KINDS, type RuleKind } from "./rule-spellings.ts";

const CALL = /^(Bash|Read|Edit|Write|WebFetch)\((.+)\)$/;
const KINDS_OF_CALLS: Record<string, RuleKind> = {
  Bash: "command",
  Read: "read",
  Edit: "write",
  Write: "write",
  WebFetch: "host",
};
const GROUP = /(?<![$!@+])\(([\w .*-]+(?:\|[\w .*-]+)+)\)/g;
const QUOTE = /["']/;

export function write(kind: RuleKind, ...patterns: string[]): string {
  return `Write ${patterns.map((pattern) => JSON.stringify(`${kind}:${pattern}`)).join(", ")}.`;
}

/** What is wrong with the pattern, and what to write. */
export function foreignSyntax(kind: RuleKind, pattern: string, isAllowRule: boolean): string | undefined {
  if (/^!\S/.test(pattern)) return `starts with "!", but a rule cannot make an exception. Narrow the other rule.`;
  const [, tool = "", inside = ""] = CALL.exec(pattern) ?? [];
  const meantKind = KINDS_OF_CALLS[tool];
  if (meantKind) {
    return `is in Claude Code's syntax. ${write(meantKind, inside.replace(/^domain:/, "").replace(/:\*$/, " *"))}`;
  }
  if (isRegularExpression(kind, pattern, isAllowRule)) {
    return `looks like a regular expression, and a rule has only * and ?. ${write(kind, asWildcards(pattern))}`;
  }
  if (!isAllowRule && endsInHiddenNames(kind, pattern)) {
    const hidden = JSON.stringify(`${kind}:${pattern.replace(/\*$/, "?*")}`);
    return `means only what starts with a dot. ${write(kind, asWildcards(pattern))} For just those, ${hidden}.`;
  }
  const items = kind === "command" ? commandsListed(pattern, isAllowRule) : namesListed(pattern);
  return items.length > 1 ? `looks like a list, and a rule names one thing. ${write(kind, ...items)}` : undefined;
}

function asWildcards(pattern: string): string {
  return pattern
    .replace(/^\^|\$$/g, "")
    .replace(/(?<!\\)\.[*+]/g, "*")
    .replaceAll("\\.", ".")
    .replace(GROUP, (_group, choices: string) => `{${choices.replaceAll("|", ",")}}`);
}

function isRegularExpression(kind: RuleKind, pattern: string, isAllowRule: boolean): boolean {
  if (/^\^|\\\.\w*\$$/.test(pattern)) return true;
  // A command may hold a regular expression of its own.
  if (kind === "command" && QUOTE.test(pattern)) return false;
  if (/\.[*+]\\\./.test(pattern) || pattern.search(GROUP) >= 0) return true;
  if (kind !== "command") return kind === "tool" && pattern.includes(".*");
  const words = pattern.split(/\s+/);
  // An ask or deny rule is read both ways, and `python3.*` stands for versions.
  if (words.length === 1 && /^[\w-]+\.\*$/.test(pattern)) return isAllowRule && !/\d\.\*$/.test(pattern);
  return words.some((word) => /[a-z]\.\*|^\.\*./i.test(word) && !isFileOperand(word, words)) || endsInAnything(words);
}

/** `git push .*`, but not `cat .*`. */
function endsInAnything(words: string[]): boolean {
  return words.at(-1) === ".*" && !isFileOperand(".*", words);
}

/** `secrets/.*`, but not `~/.*`. */
function endsInHiddenNames(kind: RuleKind, pattern: string): boolean {
  return PATH_KINDS.includes(kind) && /\w\/\.\*$/.test(pattern) && !/^\$\w+\/\.\*$/.test(pattern);
}

function isFileOperand(word: string, [program = "", ...args]: string[]): boolean {
  if (word === program) return false;
  const { paths = [] } = behaviourOf(program, args.map(literal));
  const isTaken = paths.some(({ arg, use }) => arg.text === word && use !== "mention");
  return isTaken || word.includes("/") || (program === "git" && args[0] === "add");
}

/** `curl * | sh` is one line, and `git push | git pull` two rules. */
function commandsListed(pattern: string, isAllowRule: boolean): string[] {
  if (QUOTE.test(pattern) || pattern.includes("{")) return [];
  const byComma = pattern.split(/,\s+/);
  if (byComma.length > 1) return byComma;
  const parts = pattern.split(/[|,]/).map((part) => part.trim());
  const isOneProgram = new Set(parts.map((part) => part.split(" ")[0])).size === 1;
  if (isAllowRule) return isOneProgram && !pattern.includes(" | ") ? parts : [];
  return isOneProgram || /\w\|\w/.test(pattern) ? parts : [];
}

/** `my notes` is one name, and `*.pem *.key` two. */
function namesListed(pattern: string): string[] {
  if (QUOTE.test(pattern) || pattern.includes("{")) return [];
  const marked = pattern.split(/\s*[,|]\s*/);
  if (marked.length > 1) return marked.filter(Boolean);
  const words = pattern.split(/\s+/);
  return words.every((word) => /\*|^\.\w|\.\w+$|\/$/.test(word)) ? words : [];
}
