import type { CallRequest } from "../../kit/caller.ts";
import type { Gate } from "../gate.ts";
import { askerOf } from "../question.ts";
import type { Cause } from "./failure.ts";

/** After a failure that the sandbox may have caused, offers one narrow grant or one run without it. */
export async function offerRetry(
  gate: Gate,
  command: string,
  request: CallRequest,
  { what, rule }: Cause,
): Promise<{ note: string; again?: "inside" | "outside" }> {
  const { kit, state } = gate.host;
  const { child } = request.caller;
  if (child?.readOnly) return { note: "This agent's role is read-only." };
  if (child?.writeScope)
    return {
      note: "Commands write only in the existing folders of your write scope. Use write and edit for the rest of it.",
    };
  if (state.mode.shell !== "sandbox")
    return { note: `${state.mode.name} mode changes nothing; the user can switch with /perm.` };
  if (state.network === "deny-all" && rule?.startsWith("host:"))
    return { note: "The user can allow the network with /net." };
  const isNew = rule !== undefined && !gate.situation(request).rules.has("allow", rule);
  const grants = [
    { id: "session", label: `Run again, allowing for this session: ${rule}` },
    { id: "project", label: `Run again, allowing always for this project: ${rule}` },
  ];
  const answer = await kit.approvals.ask(
    {
      asker: askerOf(request),
      title: `bash: this failed in the sandbox: ${what}.`,
      body: command,
      bodyKind: "command",
      choices: [
        ...(isNew ? grants : []),
        { id: "outside", label: "Run again without the sandbox, once" },
        { id: "no", label: "No" },
      ],
    },
    request.signal,
  );
  if (answer.status === "no-ui") {
    const way = isNew
      ? `add ${JSON.stringify(rule)} to guard.allow in ${kit.settings.path("user")}`
      : "start Pi with --perm yolo";
    return { note: `There is no UI to ask in. The user can ${way}.` };
  }
  if (answer.status === "dismissed" || answer.choice === "no") return { note: "The user did not lift that limit." };
  if (answer.choice === "outside") return { note: "The user had it run again without the sandbox:", again: "outside" };
  await gate.grant(answer.choice, rule ? [rule] : []);
  return { note: `The user allowed ${rule}, and it ran again:`, again: "inside" };
}
