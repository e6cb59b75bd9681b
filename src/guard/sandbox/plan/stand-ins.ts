// What a sandboxed command reads in place of the real file.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { attempt } from "../../../kit/process/disk.ts";
import { registryOf } from "../registries.ts";

export const HIDDEN_NOTE = "# Hidden by the pi-rig sandbox";

const LOGIN_LINE = /_auth|password|token|secret|^\s*key\b|\/\/[^/]*@/i;

/** `.npmrc` keeps its settings, without which nothing installs, and the logins of the registries that are lent. */
export function fileStandIn(path: string, isLent: (registry: string) => boolean): string {
  const lines = basename(path) === ".npmrc" ? textOf(path).split(/\r\n?|\n/) : [];
  const isShown = (line: string): boolean => {
    const registry = registryOf(line);
    return !LOGIN_LINE.test(line) || (registry !== undefined && isLent(registry));
  };
  return `${[HIDDEN_NOTE, ...lines.filter(isShown)].join("\n")}\n`;
}

/** git's `info/exclude` with the hidden files added, or `git add -A` would commit their stand-ins. */
export function excludeStandIn(path: string, hidden: string[]): string {
  const patterns = hidden.map((route) => `**/${route.replace(/[*?[\\ ]/g, "\\$&")}`);
  return `${[textOf(path), HIDDEN_NOTE, ...patterns].join("\n")}\n`;
}

function textOf(path: string): string {
  return attempt(() => new TextDecoder().decode(readFileSync(path))) ?? "";
}
