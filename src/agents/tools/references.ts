import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import { present } from "../../kit/output/output.ts";
import { renderHistory } from "../child/transcripts.ts";
import { type Agent, isActive, type Job, turnId } from "../ledger.ts";
import type { Team } from "../team.ts";

const DEFAULT_LINES = 500;

/** `agent://` is a job's answer, and `history://` its agent's transcript. `offset` is the number of lines to skip. */
export async function readReference(
  team: Team,
  scheme: "agent" | "history",
  job: Job,
  { offset = 0, limit = DEFAULT_LINES }: { offset?: number; limit?: number },
  viewer: Agent | undefined,
): Promise<AgentToolResult<unknown>> {
  const agent = team.ledger.agentOf(job);
  const answer = (): string => (isActive(job) ? "It has not answered yet." : team.answerOf(job));
  const lines = (scheme === "agent" ? answer() : renderHistory(team.transcripts.entries(agent))).split("\n");
  if (offset >= lines.length) throw new Error(`${scheme}://${turnId(job)} has only ${lines.length} lines.`);
  const page = lines.slice(offset, offset + limit);
  const workspace = team.workspaces.of(agent);
  const headers = {
    Turn: `${turnId(job)} (${job.id}), ${job.state}`,
    Lines: page.length < lines.length ? `${offset + 1}-${offset + page.length} of ${lines.length}` : undefined,
    Unmerged: workspace?.changed ? `${workspace.branch}; hub merge brings it in` : undefined,
  };
  const details = scheme === "agent" && !viewer ? team.delivery.collect([job]) : undefined;
  return { ...(await present({ headers, body: page.join("\n"), label: agent.id })), details };
}
