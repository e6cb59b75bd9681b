import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { type TextResult, textResult } from "../../kit/output/output.ts";
import { oneLine } from "../../kit/output/text.ts";
import type { Approvals } from "../../kit/owners/approvals.ts";
import type { AskedQuestion } from "./index.ts";

const NO_UI = "Nobody can be asked: Pi is running with no UI. Decide for yourself, and state your assumption.";

export async function askAll(
  approvals: Approvals,
  questions: AskedQuestion[],
  signal: AbortSignal | undefined,
  ctx: ExtensionContext,
): Promise<TextResult> {
  const asker = callerOf(ctx).child?.name ?? "The agent";
  const answers: string[] = [];
  for (const [at, { question, options: offered = [] }] of questions.entries()) {
    const options = [...new Set(offered.map(oneLine))];
    const choices = [
      ...options.map((label, index) => ({ id: `${index}`, label })),
      { id: "own", label: options.length > 0 ? "Something else…" : "Type an answer…", textPrompt: "Your answer" },
    ];
    const title = questions.length > 1 ? `Question ${at + 1} of ${questions.length}` : "A question";
    const answer = await approvals.ask({ asker, title, body: question, bodyKind: "text", choices }, signal);
    if (answer.status === "no-ui") return textResult(NO_UI);
    if (answer.status === "dismissed") {
      const rest = at + 1 < questions.length ? " The later ones were not asked." : "";
      return textResult([...answers, `${question}\nThe user closed this question unanswered.${rest}`].join("\n\n"));
    }
    const text = options[Number(answer.choice)] ?? answer.text?.trim();
    answers.push(`${question}\n${text ? `Answer: ${text}` : "The user gave no answer."}`);
  }
  return textResult(answers.join("\n\n"));
}
