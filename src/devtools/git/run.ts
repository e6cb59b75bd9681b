import { present, type TextResult } from "../../kit/output/output.ts";
import { Git } from "../../kit/process/git.ts";
import { gitArguments } from "./arguments.ts";

const SETTINGS = ["core.quotePath=false", "color.status=false"];

export async function runGit(words: readonly string[], cwd: string, signal?: AbortSignal): Promise<TextResult> {
  const git = new Git({ cwd, signal, settings: SETTINGS, timeoutMs: 30_000 });
  const output = await git.output(gitArguments(words));
  const isStatus = words[0] !== "log";
  const isClean = isStatus && !output.trimEnd().includes("\n");
  const body = `${output}${isClean ? "No changes." : ""}`.trimEnd() || "No commit matches.";
  const note = isStatus && !isClean ? await filterNote(git) : undefined;
  return present({ headers: { Note: note }, body, label: "git", extension: "txt" });
}

async function filterNote(git: Git): Promise<string | undefined> {
  const filters = [...(await git.unfilteredFiles()).keys()];
  if (filters.length === 0) return undefined;
  return `The filter ${filters.join(", ")} was not run, so a file that uses it may be listed though unchanged. git status in bash runs it.`;
}

/** Splits a typed line at spaces, keeping quoted parts together. */
export function splitQuoted(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}
