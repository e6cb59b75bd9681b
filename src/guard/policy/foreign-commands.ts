// In `SELECT * FROM secrets`, neither the star nor the table's name is a path.
import { findProgram } from "../../kit/process/processes.ts";
import type { Access, ParsedCommand } from "../../kit/process/shell/types.ts";
import type { Work } from "../../kit/process/slices.ts";
import type { Situation } from "./types.ts";

/** After a first word that is no installed program, a bare `*` names nothing and a bare word no folder. */
export function* dropForeignMentions({ steps }: ParsedCommand, line: string, { files, env }: Situation): Work<void> {
  const written = new Set(line.split(/[\s"'=@;|&()]+/));
  const hasOtherGlob = [...written].some((word) => word !== "*" && /[*?[]/.test(word));
  const isMeant = ({ use, text, path }: Access): boolean => {
    if (use !== "mention" || /^\.|[\\/]/.test(text)) return true;
    const isFromStar = written.has("*") && !written.has(text) && !hasOtherGlob;
    return !isFromStar && files.kind(path ?? "") !== "folder";
  };
  for (const step of steps) {
    yield;
    const program = step.words[0]?.text ?? "";
    if (!/^\w+$/.test(program) || findProgram(program, env.PATH)) continue;
    step.accesses = step.accesses.filter(isMeant);
  }
}
