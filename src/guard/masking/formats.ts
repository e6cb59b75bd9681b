// Finds the secrets in the text of a file that holds credentials.
import { parseEnv } from "node:util";
import { attempt } from "../../kit/process/disk.ts";
import { secretsInSetting } from "./values.ts";

export interface Secret {
  /** What the marker calls it. */
  name: string;
  value: string;
}

type Setting = [name: string, value: string];

const MAX_JSON_DEPTH = 20;
const KEY_BLOCK = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(.*?)(?:-----END|$)/gs;
const KEY_LINE = /^[A-Za-z\d+/=]{16,}$/;
/** A line of INI, TOML or YAML, also one that is commented out. npm puts a registry before the name. */
const SETTING_LINE = /^[ \t#;]*(?:export +|\/\/\S*\/:|:)?([\w.-]+)[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))/gm;

export function isEnvFile(fileName: string): boolean {
  return /^\.env/i.test(fileName);
}

export function secretsInFile(fileName: string, text: string): Secret[] {
  const lines = text.replace(/\r\n?/g, "\n");
  const settings = settingsIn(fileName, lines).flatMap(([key, value]): Secret[] => {
    const name = isEnvFile(fileName) ? key : `${fileName} ${key}`;
    const values = [...secretsInSetting(key, value), ...secretsInJson(value), ...keyLines(value)];
    return values.map((secret) => ({ name, value: secret }));
  });
  return [...settings, ...keyLines(lines).map((value) => ({ name: fileName, value }))];
}

/** The body of each private key, line by line. A certificate is public. */
export function keyLines(text: string): string[] {
  const words = [...text.matchAll(KEY_BLOCK)].flatMap(([, body = ""]) => body.split(/\s+|\\[rn]/));
  return words.filter((word) => KEY_LINE.test(word));
}

export function secretsInJson(text: string): string[] {
  return jsonSettings(text).flatMap(([key, value]) => secretsInSetting(key, value));
}

function settingsIn(fileName: string, text: string): Setting[] {
  // Programs disagree on `#` and on a repeated name, so each line also counts as it stands.
  if (isEnvFile(fileName)) return [...envSettings(text), ...lineSettings(text)];
  if (fileName.endsWith(".json")) return jsonSettings(text);
  if (fileName === ".netrc") return passwords(text, /\bpassword\s+(?:"([^"\n]*)"|(\S+))/g);
  if (fileName === ".pgpass") return passwords(text, /^(?:(?:\\.|[^:\\\n])*:){4}(.+)$/gm);
  if (text.includes("-----BEGIN ")) return [];
  const loneWords = text.match(/^(\w+:\/\/\S+|[\w.+/-]+=*)$/gm) ?? [];
  return [...lineSettings(text), ...loneWords.map((word): Setting => ["token", word])];
}

function envSettings(text: string): Setting[] {
  const settings = Object.entries(parseEnv(text)).map(([name, value = ""]): Setting => [name, value]);
  // parseEnv takes any text before `=` for a name, which the marker would then show.
  return settings.filter(([name]) => /^[\w.-]+$/.test(name));
}

function lineSettings(text: string): Setting[] {
  return [...text.matchAll(SETTING_LINE)].map(([, name = "", ...values]) => [name, values.find(Boolean) ?? ""]);
}

function passwords(text: string, pattern: RegExp): Setting[] {
  const written = [...text.matchAll(pattern)].map(([, ...values]) => values.find(Boolean) ?? "");
  return written.flatMap((value): Setting[] => [
    ["password", value],
    ["password", value.replace(/\\(.)/g, "$1")],
  ]);
}

function jsonSettings(text: string): Setting[] {
  if (!/^\s*[{[]/.test(text)) return [];
  const walk = (name: string, value: unknown, depth: number): Setting[] => {
    if (typeof value === "string") return [[name, value]];
    if (typeof value !== "object" || value === null || depth > MAX_JSON_DEPTH) return [];
    const nameOf = (key: string): string => (Array.isArray(value) ? name : key);
    return Object.entries(value).flatMap(([key, inner]) => walk(nameOf(key), inner, depth + 1));
  };
  const parsed: unknown = attempt(() => JSON.parse(text));
  return walk("value", parsed, 0);
}
