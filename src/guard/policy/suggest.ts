import type { Step } from "../../kit/process/shell/types.ts";
import { escapeWildcards } from "../../kit/storage/glob.ts";

/** How many words name the action. Any other program is remembered by its whole command. */
const ACTION_WORDS: [RegExp, number][] = [
  [/^(npm|pnpm|yarn|bun) run /, 3],
  [/^(docker compose|gh \w+|git (stash|remote|worktree|submodule)) /, 3],
  [/^python3? -m (pytest|unittest|mypy|ruff|black)\b/, 3],
  [/^(git|npm|pnpm|yarn|cargo|go|make|just|pip3?|poetry|dotnet|mvn|gradle|flutter|dart|npx) /, 2],
  [/^(pytest|tsc|eslint|prettier|biome|vitest|jest|ruff|mypy|mkdir|touch)( |$)/, 1],
];

/** Actions whose arguments can be any program, or can change the policy. */
const OPEN_ENDED =
  /^(\w+ (exec|dlx|x|eval|shell|node|tsx|ts-node|sh|bash)|(go|poetry|dart) run|git (config|rebase|bisect|submodule foreach|filter-branch|difftool|mergetool)|docker compose (run|exec))$/;

/** The rule to offer for a command: its action with any arguments where that is safe, else exactly itself. */
export function suggestCommandRule(step: Step): string {
  const count = ACTION_WORDS.find(([pattern]) => pattern.test(step.text))?.[1] ?? 0;
  const action = step.words.slice(0, count);
  const prefix = action.map(({ text }) => text).join(" ");
  const isNamed = count > 0 && action.length === count && action.every(({ text }) => /^\w[\w:.@/-]*$|^-m$/.test(text));
  return isNamed && !step.risk && !OPEN_ENDED.test(prefix) ? `command:${prefix} *` : exactCommandRule(step.text);
}

export function exactCommandRule(text: string): string {
  return `command:${escapeWildcards(text.trim())}`;
}
