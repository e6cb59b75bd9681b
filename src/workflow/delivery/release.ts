// From /build until the change is done, a commit, push or release waits for the user in every mode.
import type { ToolCallEvent, ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import { isChecked } from "./checks.ts";
import type { Scope } from "./flow.ts";
import { currentChange } from "./project.ts";

const PROGRAMS: Record<string, string> = {
  git: "commit|push|merge|cherry-pick|revert|tag(?! +-l| +--list| *$| *[|;&])",
  "gh|glab": "(pr|mr) +(create|merge)|release +(create|upload|edit)|workflow +run",
  "npm|pnpm|yarn|bun|npx|make|just|cargo|uv|poetry|changeset|mvn|gradlew?":
    "publish|(semantic-)?release(-it)?|deploy|version +(major|minor|patch|pre\\w+|v?\\d\\S*)",
  "docker|podman|gem|helm|nuget": "push",
  twine: "upload",
  goreleaser: "release",
};
const RELEASING = Object.entries(PROGRAMS).map(
  ([programs, verbs]) => new RegExp(`\\b(${programs})\\b[^;&|\\n]{0,300}?\\s(${verbs})(?![\\w./-])`, "m"),
);

/** Errs towards yes: a needless question costs little. */
export function isRelease(command: string): boolean {
  const bare = command.replaceAll("\\\n", " ").replace(/["'\\]/g, "");
  return RELEASING.some((pattern) => pattern.test(bare));
}

export async function guardRelease(
  scope: Scope,
  { toolName, input }: ToolCallEvent,
): Promise<ToolCallEventResult | undefined> {
  const { flow, ctx, signal } = scope;
  const { kit } = flow.host;
  const effects = kit.tools.get(toolName)?.effects(input) ?? [{ kind: "run", command: Object(input).command }];
  const commands = effects.flatMap((effect) =>
    effect.kind === "run" && isRelease(String(effect.command)) ? [effect.command] : [],
  );
  // A child's commands do not pass through here.
  const delegates =
    flow.saved.stage === "ship" && !flow.running?.isPlanning && effects.some(({ kind }) => kind === "agent");
  if (commands.length === 0 && !delegates) return undefined;
  // The project's change outlasts the session that began it.
  const change = currentChange(ctx.cwd);
  const stage = [flow.saved.stage, change?.stage].find((one) => one === "build" || one === "ship");
  if (!stage) return undefined;

  const isStale = stage === "ship" && !delegates && !(await isChecked(scope, change).catch(() => false));
  if (flow.running?.isApproved && (!isStale || flow.running.isForced)) return undefined;
  const staleness = isStale ? " The checks have NOT passed on the tree as it is now." : "";
  const answer = await kit.approvals.ask(
    {
      asker: stage,
      title: delegates ? "Start a child agent? Its commits would not ask you." : `Commit, push or release?${staleness}`,
      body: commands.join("\n"),
      bodyKind: "command",
      choices: [
        { id: "yes", label: isStale ? "Yes, without fresh checks" : "Yes, once" },
        { id: "no", label: "No" },
      ],
    },
    signal,
  );
  if (answer.status === "answered" && answer.choice === "yes") return undefined;
  const why = {
    "no-ui":
      "This needs the user's approval, and there is no UI to ask in. They can approve beforehand with /ship --yes, or close the change with /workflow done.",
    dismissed: "The question was closed unanswered, so this was not approved.",
    answered: "The user declined this. Do not try it by another route.",
  };
  return { block: true, reason: why[answer.status] + staleness };
}
