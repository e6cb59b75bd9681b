import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { type TextResult, textResult } from "../../kit/output/output.ts";
import { oneLine } from "../../kit/output/text.ts";
import type { Answer, Approvals, Choice } from "../../kit/owners/approvals.ts";
import type { AskedQuestion } from "./index.ts";

const NO_UI = "Nobody can be asked: Pi is running with no UI. Decide for yourself, and state your assumption.";

type Ask = (body: string, choices: Choice[]) => Promise<Answer>;

export async function askAll(
  approvals: Approvals,
  questions: AskedQuestion[],
  signal: AbortSignal | undefined,
  ctx: ExtensionContext,
): Promise<TextResult> {
  const asker = callerOf(ctx).child?.name ?? "The agent";
  const answers: string[] = [];
  for (const [at, asked] of questions.entries()) {
    const { question, header } = asked;
    const place = questions.length > 1 ? `Question ${at + 1} of ${questions.length}` : "A question";
    const title = header ? `${place}: ${oneLine(header)}` : place;
    const picks = await askOne(asked, (body, choices) =>
      approvals.ask({ asker, title, body, bodyKind: "text", choices }, signal),
    );
    if (picks === "no-ui") return textResult(NO_UI);
    if (picks === "dismissed") {
      const rest = at + 1 < questions.length ? " The later ones were not asked." : "";
      return textResult([...answers, `${question}\nThe user closed this question unanswered.${rest}`].join("\n\n"));
    }
    answers.push(`${question}\n${picks.map((pick) => `Answer: ${pick}`).join("\n") || "The user gave no answer."}`);
  }
  return textResult(answers.join("\n\n"));
}

/** Several answers are given one after another, which works on every screen. */
async function askOne(asked: AskedQuestion, ask: Ask): Promise<string[] | "no-ui" | "dismissed"> {
  const { question, multiSelect } = asked;
  const options = optionsOf(asked);
  const own = {
    id: "own",
    label: options.length > 0 ? "Something else…" : "Type an answer…",
    textPrompt: "Your answer",
  };
  const picks: string[] = [];
  while (true) {
    const left = options.filter(({ answer }) => !picks.includes(answer));
    const done = picks.length > 0 ? [{ id: "done", label: "That is all" }] : [];
    const state = picks.length > 0 ? `Chosen: ${picks.join(", ")}` : "You can choose several, one at a time.";
    const body = multiSelect ? `${question}\n\n${state}` : question;
    const given = await ask(body, [...done, ...left.map(({ id, label }) => ({ id, label })), own]);
    if (given.status !== "answered") return given.status;
    const option = left.find(({ id }) => id === given.choice);
    const pick = option?.answer ?? given.text?.trim();
    if (pick) picks.push(pick);
    if (!multiSelect || !option || left.length === 1) return picks;
  }
}

function optionsOf({ options = [] }: AskedQuestion): (Choice & { answer: string })[] {
  const labels = new Map<string, string>();
  for (const option of options) {
    const { label, description } = typeof option === "string" ? { label: option, description: "" } : option;
    labels.set(oneLine(label), oneLine(description ? `${label}: ${description}` : label));
  }
  return [...labels].map(([answer, label], index) => ({ id: `${index}`, label, answer }));
}
