import { basename, dirname } from "node:path";
import type { Skill } from "@earendil-works/pi-coding-agent";
import { clip, oneLine } from "../../kit/output/text.ts";
import { readPrompt } from "../../kit/storage/paths.ts";

const DESCRIPTION_CHARS = 120;

/** One line a skill, under its folder, in place of Pi's five. Empty when no skill is offered to the model. */
export function shortSkillList(skills: readonly Skill[]): string {
  const offered = skills.filter((skill) => !skill.disableModelInvocation);
  const byPlace = Map.groupBy(offered, ({ name, filePath }) => {
    const isUsual = basename(filePath) === "SKILL.md" && basename(dirname(filePath)) === name;
    return isUsual ? `${dirname(dirname(filePath))}/NAME/SKILL.md` : filePath;
  });
  const lines = [...byPlace].flatMap(([place, group]) => [
    `In ${place}:`,
    ...group.map(({ name, description }) => `- ${name}: ${clip(oneLine(description), DESCRIPTION_CHARS)}`),
  ]);
  return lines.length > 0 ? [readPrompt("context/skill-list"), ...lines].join("\n") : "";
}
