import type { Output } from "../../kit/output/output.ts";
import { oneLine, plural } from "../../kit/output/text.ts";
import type { Hit } from "./provider.ts";
import type { Answer, Findings } from "./search.ts";

/** `kept` is the user's choice, if they made one. Throws when no provider answered at all. */
export function report({ answers, failures, doubts }: Findings, notes: string[], kept?: ReadonlySet<Hit>): Output {
  const providers = [...new Set(answers.flatMap((answer) => answer.providers))];
  if (providers.length === 0) {
    const heading = "The search was blocked or failed, so there may well be matches.";
    throw new Error([heading, ...failures.map(oneLine)].join("\n"));
  }
  const total = answers.flatMap(({ hits }) => hits).length;
  let number = 0;
  const section = (answer: Answer): string => {
    const rows = answer.hits.filter((hit) => kept?.has(hit) ?? true).map((hit) => row(hit, ++number));
    const heading = answers.length > 1 ? `## ${answer.query}` : "";
    return [heading, ...rows, remark(answer)].filter(Boolean).join("\n");
  };
  return {
    headers: {
      Provider: providers.join(", "),
      Results: kept ? `${kept.size} of ${total}, chosen by the user` : total || "none",
      Failed: failures,
      Note: [...doubts, ...notes],
    },
    body: answers.map(section).join("\n\n"),
    label: "search",
    untrusted: total > 0,
  };
}

function row({ title, url, snippet, date }: Hit, number: number): string {
  return [`${number}. ${title}${date ? ` (${date})` : ""}`, url, snippet].filter(Boolean).join("\n   ");
}

function remark({ providers, hits, repeated }: Answer): string {
  if (providers.length === 0) return "Not searched: every provider was blocked or failed.";
  if (repeated > 0) return `Also ${plural(repeated, "result")} of an earlier query.`;
  return hits.length === 0 ? `No matches on ${providers.join(" or ")}.` : "";
}
