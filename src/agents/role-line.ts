// What the `task` tool says of the roles. Every request pays for it, so `hub` has the rest.
import type { Origin } from "../kit/ports/set-up.ts";
import { readPrompt } from "../kit/storage/paths.ts";
import { DEFAULT_ROLE, NAME_PATTERN } from "./names.ts";
import { listRoleFiles } from "./role-files.ts";

const WRITING = [DEFAULT_ROLE, "implementer", "test-engineer"];
const READ_ONLY = ["code-scout", "code-reviewer", "security-auditor", "web-researcher"];
const MAX_OWN = 40;

export function describeTask(cwd: string, foreign: readonly Origin[] = []): string {
  return readPrompt("agents/task", { roles: roleLine(cwd, foreign) });
}

function roleLine(cwd: string, foreign: readonly Origin[]): string {
  const isSayable = (name: string): boolean => name.split(":").every((part) => NAME_PATTERN.test(part));
  const files = listRoleFiles(cwd, foreign).filter(({ source, name }) => source !== "built-in" && isSayable(name));
  const own = [...new Set(files.map(({ name }) => name))];
  // A user's role of the same name may well write.
  const builtIn = (names: string[]): string => names.filter((name) => !own.includes(name)).join(" ");
  const groups = [
    `agent: ${builtIn(WRITING)}`,
    `read-only: ${builtIn(READ_ONLY)}`,
    ...(own.length > 0 ? [`the user's: ${own.slice(0, MAX_OWN).join(" ")}`] : []),
  ];
  return groups.join("; ");
}
