import { present, type TextResult } from "../../kit/output.ts";
import { run } from "../../kit/processes.ts";
import { oneLine } from "../../kit/text.ts";
import { gitArguments } from "./arguments.ts";

export async function runGit(words: readonly string[], cwd: string, signal?: AbortSignal): Promise<TextResult> {
  const args = gitArguments(words);
  // In a partial clone, git would otherwise fetch what it lacks.
  const env = { ...process.env, GIT_NO_LAZY_FETCH: "1" };
  const { code, stdout, stderr } = await run("git", args, { cwd, env, signal, timeoutMs: 30_000 });
  if (code !== 0) throw new Error(`git ${words[0] ?? "status"} failed in ${cwd}: ${oneLine(stderr)}`);
  const isClean = words[0] !== "log" && !stdout.trimEnd().includes("\n");
  const body = `${stdout}${isClean ? "No changes." : ""}`.trimEnd() || "No commit matches.";
  return present({ headers: {}, body, label: "git", extension: "txt" });
}

/** Splits a typed line at spaces, keeping quoted parts together. */
export function splitQuoted(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}
