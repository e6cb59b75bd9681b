// The paths that a program's words stand for.
import { isAbsolute } from "node:path/posix";
import type { Files } from "../disk.ts";
import type { ShellState } from "./scope.ts";
import type { Access, PathArg } from "./types.ts";

const STREAM = /^(-|\/dev\/(null|zero|u?random|std(in|out|err)|fd\/[012]))$/;

export function accessesOf({ arg, use, sweep, needles }: PathArg, scope: ShellState, files: Files): Access[] {
  const { text, kind } = arg;
  const printsNothing = needles?.length === 0;
  if (kind === "literal") {
    if (STREAM.test(text)) return [];
    const spelled = files.spell(text);
    const paths = isAbsolute(spelled) ? [spelled] : scope.folders?.map((folder) => `${folder}/${spelled}`);
    const below = sweep && !printsNothing ? { ...sweep, needles: needles ?? sweep.needles } : undefined;
    return (paths ?? [undefined]).map((path) => ({ path, text, use, sweep: below }));
  }
  if (use === "mention") return [];
  if (kind === "unknown" || (use !== "read" && use !== "list")) return [{ path: undefined, text, use }];
  // The command that listed the names was judged for seeing them, but not for what is in the files.
  if (use === "list" || printsNothing) return [];
  return (arg.among ?? []).flatMap(({ root, sweep }) => accessesOf({ arg: root, use, sweep, needles }, scope, files));
}
