import { isRecord } from "../../kit/output/text.ts";
import { recordsIn, stringIn } from "../http/service.ts";

type Item = Record<string, unknown>;

const ISSUE_FIELDS = "number,title,state,author,createdAt,labels,body,comments";

/** What to ask of `gh … view --json`. Its plain output, when piped, has the comments or the text but not both. */
export const FIELDS = { issue: ISSUE_FIELDS, pr: `${ISSUE_FIELDS},isDraft,baseRefName,headRefName,files,reviews` };

const authorOf = ({ author }: Item): string => (isRecord(author) && stringIn(author.login)) || "ghost";
const timeOf = ({ createdAt, submittedAt }: Item): string => stringIn(createdAt ?? submittedAt);
const wordsOf = (state: unknown): string => stringIn(state).toLowerCase().replaceAll("_", " ");

/** An issue or pull request as Markdown, with its comments and reviews in the order written. */
export function renderThread(thread: Item): string {
  const facts = [
    wordsOf(thread.state) + (thread.isDraft ? " draft" : ""),
    `by ${authorOf(thread)} on ${timeOf(thread).slice(0, 10)}`,
    thread.headRefName && `${thread.headRefName} into ${thread.baseRefName}`,
    recordsIn(thread.labels)
      .map(({ name }) => name)
      .join(", "),
  ];
  const files = recordsIn(thread.files).map(
    ({ path, additions, deletions }) => `- ${path} +${additions} -${deletions}`,
  );
  const replies = [...recordsIn(thread.comments), ...recordsIn(thread.reviews)]
    .sort((a, b) => timeOf(a).localeCompare(timeOf(b)))
    .flatMap((reply) => [
      `## ${authorOf(reply)} ${wordsOf(reply.state) || "commented"} on ${timeOf(reply).slice(0, 10)}`,
      stringIn(reply.body).trim(),
    ]);
  return [
    `# ${stringIn(thread.title)} (#${thread.number})`,
    facts.filter(Boolean).join(" · "),
    stringIn(thread.body).trim(),
    files.length > 0 && `## Files\n\n${files.join("\n")}`,
    ...replies,
  ]
    .filter(Boolean)
    .join("\n\n");
}
