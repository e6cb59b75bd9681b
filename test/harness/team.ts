import { textOf } from "../../src/kit/output/text.ts";
import { cast } from "./children.ts";
import type { HomeOptions } from "./home.ts";
import { call, makeHome, RpcPi } from "./index.ts";

/** Real Pi with a scripted main agent, and `child` answering for every child agent. */
export async function startTeam(child: Parameters<typeof cast>[1], options: HomeOptions & { args?: string[] } = {}) {
  const home = await makeHome(options);
  const script = cast(home.model, child);
  const team = {
    ...script,
    home,
    pi: await RpcPi.start(home, ...(options.args ?? [])),
    /** Has the main agent make one call, and returns its result. */
    async call(name: string, args: object) {
      const from = team.pi.events.length;
      script.main(call(name, args));
      await team.pi.send({ type: "prompt", message: `Call ${name}.`, streamingBehavior: "followUp" });
      const start = await team.pi.waitFor("tool_execution_start", from);
      await team.pi.waitFor("agent_settled", team.pi.events.indexOf(start));
      const end = team.pi.events.findLast(
        (event) => event.type === "tool_execution_end" && event.toolCallId === start.toolCallId,
      );
      const result = end?.result as { content: { type: string }[] };
      return { text: textOf(result.content), isError: end?.isError };
    },
    hub: (args: object) => team.call("use_tool", { tool: "hub", args }),
    /** Kills Pi outright and continues its session. */
    async crashAndResume() {
      await team.pi.kill("SIGKILL");
      team.pi = await RpcPi.start(home, "--continue");
    },
  };
  return team;
}

export function occurrences(text: string, part: string): number {
  return text.split(part).length - 1;
}
