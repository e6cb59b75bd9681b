// A call as a hook's `matcher` and `if` see it. Apart from them, so that a start does not load the shell's grammar.
import { parseCommandText } from "../../kit/process/shell/text.ts";
import { wildcardMatcher } from "../../kit/storage/glob.ts";
import type { Subject } from "./matching.ts";

export function subjectOf({ name, aliases, input }: Omit<Subject, "runs">): Subject {
  return { name, aliases, input, runs: (pattern) => runsCommand(String(input?.command), pattern) };
}

/** A line that cannot be read in full may run anything. */
function runsCommand(line: string, pattern: string): boolean {
  const parsed = parseCommandText(line);
  if (!parsed || parsed.unclear.length > 0) return true;
  const texts = [line, ...parsed.steps.flatMap(({ text, spellings }) => [text, ...spellings])];
  return [pattern, pattern.replace(/ \*$/, "")].some((form) => texts.some(wildcardMatcher(form)));
}
