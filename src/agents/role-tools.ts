// A role's `tools` and `disallowedTools`, in Pi's names or in those of other agents.
import { piToolsFor } from "../kit/claude-tools.ts";
import { isRecord } from "../kit/output/text.ts";
import { isNo, isYes, namesIn } from "../kit/settings/frontmatter.ts";

export interface RoleTools {
  /** Undefined means all of the parent's. */
  tools?: string[];
  disallowed: string[];
  /** What is not applied as it was written. */
  notes: string[];
}

export function toolsOf(listed: unknown, refused: unknown, isForeign: boolean): RoleTools {
  const [allowed, switchedOff] = isRecord(listed) ? splitMap(listed) : [listOf(listed), []];
  const denied = [...switchedOff, ...((isRecord(refused) ? splitMap(refused)[0] : namesIn(refused)) ?? [])];
  const narrowed = (names: string[]): string => names.filter((name) => name.includes("(")).join(", ");
  const notes = [
    narrowed(allowed ?? []) &&
      `"tools" gives whole tools, so ${narrowed(allowed ?? [])} is not limited; write an ask or deny rule for that.`,
    narrowed(denied) && `"disallowedTools" takes whole tools away, not only ${narrowed(denied)}.`,
  ];
  return {
    // In a role of Pi's own, `Bash` has always meant that one tool.
    tools: allowed && [...new Set(allowed.flatMap((name) => piNamesOf(name).slice(0, isForeign ? undefined : 1)))],
    disallowed: [...new Set(denied.flatMap(piNamesOf))],
    notes: notes.filter(Boolean),
  };
}

/** Without both, the shell would be the way round them. */
export function forbidsWriting({ disallowed }: RoleTools): boolean {
  return disallowed.includes("write") && disallowed.includes("edit");
}

function listOf(value: unknown): string[] | undefined {
  const names = namesIn(value);
  const isAll = value === undefined || (names.length === 1 && /^(\*|all|inherit)$/i.test(names[0] ?? ""));
  return isAll ? undefined : names;
}

/** A map that only switches tools off leaves the rest on. */
function splitMap(map: Record<string, unknown>): [on: string[] | undefined, off: string[]] {
  const unclear = Object.entries(map).find(([, value]) => !isYes(value) && !isNo(value));
  if (unclear) throw new Error(`the tool "${unclear[0]}" must be true or false, but is "${String(unclear[1])}".`);
  const on = Object.keys(map).filter((name) => isYes(map[name]));
  const off = Object.keys(map).filter((name) => isNo(map[name]));
  if (on.length === 0) return [undefined, off];
  // Where some are off, the author counts on the usual ones being on.
  return [off.length > 0 ? [...on, "read"] : on, off];
}

function piNamesOf(written: string): readonly string[] {
  const name = written.replace(/\s*\(.*/s, "");
  return piToolsFor(name) ?? [name];
}
