import type { Refusal } from "../../kit/caller.ts";
import { commandsIn, writesIn } from "../../kit/effects.ts";
import type { Call } from "../../kit/owners/calls.ts";
import type { Kit } from "../../kit/owners/kit.ts";

/** `lost` names what the call would destroy for good. Whoever runs without the guard's questions gets none here. */
export async function askAboutLoss({ approvals, ports }: Kit, call: Call, lost: string): Promise<Refusal | undefined> {
  if (!ports.guard || ports.guard.trustsFully()) return undefined;
  const what = `this would destroy ${lost}`;
  const answer = await approvals.ask(
    {
      asker: call.caller.child?.name ?? "Pi",
      title: `${call.tool}: ${what}. /rewind could not undo it.`,
      body: [...commandsIn(call.effects), ...writesIn(call.effects).map(({ path }) => path)].join("\n"),
      bodyKind: "command",
      choices: [
        { id: "no", label: "No" },
        { id: "yes", label: "Yes, destroy it" },
      ],
    },
    call.signal,
  );
  if (answer.status === "answered" && answer.choice === "yes") return undefined;
  const reasons = {
    "no-ui": `Needs approval, and there is no UI to ask in: ${what}. The user can do it, or start Pi with --perm yolo.`,
    dismissed: `Not approved: the question was closed unanswered (${what}).`,
    answered: `The user declined this call (${what}). Do not try it by another route.`,
  };
  return { code: "loss", reason: reasons[answer.status] };
}
