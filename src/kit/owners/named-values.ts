// The texts among the arguments of a tool that we do not know, each with what its key says that it is.
import type { NamedValue } from "../effects.ts";
import { isRecord } from "../output/text.ts";
import { shellQuote } from "../process/processes.ts";

type Role = NamedValue["role"];

const MAX_PATH_LENGTH = 4096;
const ARGUMENTS_KEY = /^(args|argv|arguments)$/i;

/** By the end of a key, such as `file_path`, `sourceFiles` or `outdir`. The first that fits counts. */
const ROLES: [Role, RegExp][] = [
  ["command", /(command|cmd)s?$/i],
  ["glob", /(glob|include|(file|path|glob|include)_?pattern)s?$/i],
  ["pattern", /(pattern|query|regexp?|search)s?$/i],
  ["folder", /(cwd|root|dir|directory|directories|folder|workspace)s?$/i],
  ["path", /(path|(?<!pro)file|file_?name|source|src|destination|dest|target|output)s?$|^(to|from)$/i],
];

/** Every text, at any depth, that could be a path or a command. */
export function namedValues(value: unknown, key = ""): NamedValue[] {
  const role = roleOf(key);
  if (Array.isArray(value)) {
    const items = value.flatMap((item) => namedValues(item, key));
    return role === "command" && isWords(value) ? [commandOf(value), ...items] : items;
  }
  if (isRecord(value)) {
    const inner = Object.entries(value).flatMap(([name, item]) => namedValues(item, name));
    // As in `files: {"a.txt": "…"}`.
    const names = role === "path" ? Object.keys(value).filter((name) => /[./\\]/.test(name)) : [];
    return [...commandsWithArguments(value), ...names.flatMap((name) => textValues(name, role)), ...inner];
  }
  if (typeof value !== "string") return [];
  const mayBeList = role === "glob" || (role === "path" && /s$/i.test(key));
  return [...new Set([value, ...(mayBeList ? listedIn(value) : [])])].flatMap((text) => textValues(text, role));
}

function roleOf(key: string): Role {
  return ROLES.find(([, pattern]) => pattern.test(key))?.[0] ?? "text";
}

function textValues(text: string, role: Role): NamedValue[] {
  if (text === "") return [];
  if (role === "command") return [{ role, text }];
  if (text.length > MAX_PATH_LENGTH || /[\n\0]|^https?:\/\//.test(text)) return [];
  return [{ role: text.startsWith("file://") && !/^(path|folder)$/.test(role) ? "path" : role, text }];
}

/** The commas of `*.{a,b}` part nothing. */
function listedIn(text: string): string[] {
  return (text.match(/(?:\{[^{}\n]*\}|[^,\n])+/g) ?? []).map((part) => part.trim());
}

/** `{command: "git", args: ["push"]}` */
function commandsWithArguments(record: Record<string, unknown>): NamedValue[] {
  const entries = Object.entries(record);
  const given = entries.find(([key]) => ARGUMENTS_KEY.test(key))?.[1];
  const rest = isWords(given) ? commandOf(given).text : given;
  if (typeof rest !== "string") return [];
  return entries.flatMap(([key, program]): NamedValue[] => {
    if (roleOf(key) !== "command" || typeof program !== "string") return [];
    return [{ role: "command", text: `${program} ${rest}` }];
  });
}

function isWords(value: unknown): value is (string | number)[] {
  return Array.isArray(value) && value.length > 0 && value.every((item) => /^(string|number)$/.test(typeof item));
}

function commandOf(words: readonly (string | number)[]): NamedValue {
  return { role: "command", text: words.map((word) => shellQuote(String(word))).join(" ") };
}
