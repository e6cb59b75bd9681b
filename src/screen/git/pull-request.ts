import { Type } from "typebox";
import { Value } from "typebox/value";
import { oneLine } from "../../kit/output/text.ts";
import { findProgram, run } from "../../kit/process/processes.ts";
import { Repository } from "./repository.ts";

export interface PullRequest {
  number: number;
  url: string;
}

/** The current branch's pull request; undefined if it has none, or there is no `gh` or remote to ask. */
export async function readPullRequest(cwd: string, signal: AbortSignal): Promise<PullRequest | undefined> {
  const repository = findProgram("gh") ? await Repository.open(cwd, signal) : undefined;
  if (!(await repository?.ask("remote"))) return undefined;
  const env = { ...process.env, GH_NO_UPDATE_NOTIFIER: "1", GH_PROMPT_DISABLED: "1", CLICOLOR_FORCE: "0" };
  const result = await run("gh", ["pr", "view", "--json", "number,url"], { cwd, env, signal, timeoutMs: 15_000 });
  if (result.stderr.includes("no pull requests found")) return undefined;
  if (result.code !== 0) throw new Error(`gh pr view failed: ${oneLine(result.stderr)}`);
  // The address goes into a terminal escape, so it may hold printable characters only.
  const shape = Type.Object({ number: Type.Integer(), url: Type.String({ pattern: "^https?://[!-~]+$" }) });
  const answer: unknown = JSON.parse(result.stdout);
  if (!Value.Check(shape, answer)) throw new Error("gh pr view gave no number and address.");
  return answer;
}
