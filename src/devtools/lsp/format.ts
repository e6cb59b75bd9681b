import { relative } from "node:path";
import type { Diagnostic, Position } from "vscode-languageserver-protocol/node";
import { clip, oneLine } from "../../kit/output/text.ts";
import { isWithin } from "../../kit/storage/paths.ts";

const SEVERITIES = ["error", "error", "warning", "info", "hint"];

export function shortPath(path: string, cwd: string): string {
  return isWithin(cwd, path) ? relative(cwd, path) || "." : path;
}

export function nameFiles(files: string[], cwd: string, most = 3): string {
  const named = files.slice(0, most).map((file) => shortPath(file, cwd));
  return `${named.join(", ")}${files.length > most ? ` and ${files.length - most} more` : ""}`;
}

export function where(path: string, { line, character }: Position, cwd: string): string {
  return `${shortPath(path, cwd)}:${line + 1}:${character + 1}`;
}

export function severityOf({ severity = 1 }: Diagnostic): string {
  return SEVERITIES[severity] ?? "error";
}

export function messageOf({ message, code }: Diagnostic): string {
  const text = clip(oneLine(typeof message === "string" ? message : message.value), 600);
  return code === undefined ? text : `${text} [${code}]`;
}

export function diagnosticLine(path: string, diagnostic: Diagnostic, cwd: string): string {
  return `${where(path, diagnostic.range.start, cwd)} ${severityOf(diagnostic)}: ${messageOf(diagnostic)}`;
}
