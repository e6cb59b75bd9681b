// The `---` block of a skill, command or role, as people write it: often not quite YAML.
import { parseFrontmatter } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../output/text.ts";
import { attempt } from "../process/disk.ts";

/** A generator may put a comment above it. */
const HEAD = /^\s*(?:<!--(?:(?!-->).)*-->\s*)?---[ \t]*\n(.*?)^---[ \t]*(?:\n|$)/ms;
const KEY = /^([A-Za-z][\w -]*?)[ \t]*:(?=\s|$)/;
/** Words that YAML reads as they stand. */
const PLAIN = /^(?!(?:true|false|null)$)[a-z][^#\n]*$/i;
const QUOTED = /^(["'])([^"'\\]*)\1$/;
const FLOW_LIST = /^\[(?!.*\b(?:true|false|null)\b)[a-z][\w-]*(?:, *[a-z][\w-]*)*\]$/i;
const RESTRICTION = /^((dis)?allowed.?tools|tools|read.?only|restricted|permission.?mode|disable-model-invocation):/i;
const CLOSERS: Record<string, string> = { "[": "]", "{": "}", '"': '"', "'": "'" };

export interface Frontmatter {
  /** By their keys as written. */
  fields: Record<string, unknown>;
  /** With its `---` lines. */
  head: string;
  body: string;
}

/** A value that is no valid YAML, such as `Use when: …` or `*.sql`, is the text that it looks like. */
export function readFrontmatter(whole: string): Frontmatter {
  const text = whole.replace(/\r\n?/g, "\n");
  const found = HEAD.exec(text);
  if (found?.index !== 0) return { fields: {}, head: "", body: text.trim() };
  const body = text.slice(found[0].length).trim();
  const head = body ? text.slice(0, text.lastIndexOf(body)) : text;
  return { fields: fieldsOf((found[1] ?? "").replaceAll("\u00a0", " ")), head, body };
}

/** `readOnly`, `read-only` and `Read_Only` are one key. */
export function plainKey(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, "");
}

export function isYes(value: unknown): boolean {
  return /^(true|yes|on)$/i.test(String(value).trim());
}

export function isNo(value: unknown): boolean {
  return /^(false|no|off)$/i.test(String(value).trim());
}

/** A YAML list, or names between commas or spaces. Brackets hold one together, as in `Bash(git log *)`. */
export function namesIn(value: unknown): string[] {
  const text = [value ?? []].flat().join(",");
  return text.match(/[^\s,;()"'[\]]+(?:\s*\((?:[^()]|\([^()]*\))*\))?/g) ?? [];
}

function fieldsOf(yaml: string): Record<string, unknown> {
  const entries = entriesIn(yaml);
  const areSimple = entries.length > 0 && entries.every(([key, written]) => key && simpleValue(written) !== undefined);
  const parsed = areSimple ? undefined : parseYaml(yaml);
  if (parsed) return parsed;
  if (entries.some(([key]) => !key)) throw new Error("its frontmatter must be `key: value` lines");
  return Object.fromEntries(entries.map(([key, written]) => [key, simpleValue(written) ?? parseValue(key, written)]));
}

/** Each key with all the text up to the next. Text before the first has no key. */
function entriesIn(yaml: string): [key: string, written: string][] {
  const entries: [string, string][] = [];
  for (const line of yaml.split("\n").filter((one) => one.trim() && !one.startsWith("#"))) {
    const [matched, key] = KEY.exec(line) ?? [];
    const last = entries.at(-1);
    if (matched && key) entries.push([key, line.slice(matched.length)]);
    else if (last) last[1] += `\n${line}`;
    else entries.push(["", line]);
  }
  return entries;
}

function parseValue(key: string, written: string): unknown {
  const text = written.trim();
  const parsed = parseYaml(`value:${written.replace(/^\t+/gm, "  ")}\n`);
  if (parsed && Object.keys(parsed).length === 1) return parsed.value;
  const lines = text.split("\n").map((line) => line.trim());
  if (lines.every((line) => line.startsWith("- "))) return lines.map((line) => unquoted(line.slice(2).trim()));
  const closer = CLOSERS[text.charAt(0)];
  if (closer && !text.includes(closer, 1)) throw new Error(`"${key}" in its frontmatter has no closing ${closer}`);
  const [, items] = /^\[([^\]]*)\]$/.exec(text) ?? [];
  if (items !== undefined) return (items.match(/(?:\{[^}]*\}|[^,])+/g) ?? []).map((item) => unquoted(item.trim()));
  // It would be swallowed by the text above it.
  const stray = lines.slice(1).find((line) => RESTRICTION.test(line));
  if (stray) throw new Error(`"${stray}" in its frontmatter must start its line, with a space after the colon`);
  return unquoted(lines.join(" ").replace(/^[|>][-+]? /, ""));
}

/** Most values are words, a quoted text or a list of those, and a start with many files cannot afford YAML's parser. */
function simpleValue(written: string): unknown {
  const [first = "", ...below] = written.split("\n").map((line) => line.trim());
  if (first && below.length === 0) return FLOW_LIST.test(first) ? first.slice(1, -1).split(/, */) : simpleScalar(first);
  const items = below.map((line) => (/^- [^:]*$/.test(line) ? simpleScalar(line.slice(2)) : undefined));
  return !first && items.length > 0 && !items.includes(undefined) ? items : undefined;
}

function simpleScalar(text: string): string | boolean | undefined {
  if (text === "true" || text === "false") return text === "true";
  return PLAIN.test(text) ? text : QUOTED.exec(text)?.[2];
}

function parseYaml(yaml: string): Record<string, unknown> | undefined {
  const parsed = attempt(() => parseFrontmatter(`---\n${yaml}\n---`).frontmatter);
  return isRecord(parsed) ? parsed : undefined;
}

function unquoted(text: string): string {
  return text.replace(/^(["'])(.*)\1$/s, "$2");
}
