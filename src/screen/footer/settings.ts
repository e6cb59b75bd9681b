import { Type } from "typebox";
import type { SettingsOf } from "../../kit/feature.ts";

/** Every segment, with its rank when a row is too narrow: the lowest shortens and drops first. */
export const PRIORITIES = {
  model: 100,
  mode: 95,
  context: 90,
  statuses: 85,
  branch: 80,
  diff: 70,
  cost: 65,
  quota: 60,
  stage: 55,
  net: 50,
  folder: 45,
  pr: 40,
  review: 35,
  name: 30,
  tokens: 20,
};

export type SegmentId = keyof typeof PRIORITIES;

const SEGMENTS = Object.keys(PRIORITIES) as SegmentId[];

export const footerSchema = () => ({
  rows: Type.Array(Type.Array(Type.Unsafe<SegmentId | "gap">(Type.Enum([...SEGMENTS, "gap"]))), {
    maxItems: 6,
    description: 'The segments of each row, in order. Those after "gap" sit at the right. An empty row is hidden.',
  }),
  priorities: Type.Unsafe<Partial<Record<SegmentId, number>>>(
    Type.Object(Object.fromEntries(SEGMENTS.map((id) => [id, Type.Optional(Type.Number())])), {
      additionalProperties: false,
      description: "Ranks that replace the built-in ones, from tokens (20) to model (100). The lowest gives way first.",
    }),
  ),
  aliases: Type.Record(Type.String(), Type.String(), { description: "Shorter names, by exact model or provider id." }),
  uncommittedMark: Type.String({ description: "Follows the diff while some work is not committed." }),
  countUntracked: Type.Boolean({ description: "Count the lines of untracked files as added." }),
});

export type FooterSettings = SettingsOf<ReturnType<typeof footerSchema>>;

export const footerDefaults: FooterSettings = {
  rows: [
    ["folder", "branch", "diff", "pr", "name", "gap", "stage", "review", "net", "mode"],
    ["context", "cost", "tokens", "gap", "model"],
    ["statuses", "gap", "quota"],
  ],
  priorities: {},
  aliases: {},
  countUntracked: true,
  uncommittedMark: "●",
};
