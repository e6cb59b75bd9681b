// The paths that a program's words stand for.
import { isAbsolute } from "node:path/posix";
import type { Files } from "../disk.ts";
import type { ShellState } from "./scope.ts";
import type { Access, PathArg } from "./types.ts";

const STREAM = /^(-|\/dev\/(null|zero|u?random|std(in|out|err)|fd\/[012]))$/;

export function accessesOf(given: PathArg, scope: ShellState, files: Files): Access[] {
  const { arg, use, sweep, needles } = given;
  const { text, kind } = arg;
  const printsNothing = needles?.length === 0;
  if (kind === "literal") {
    if (STREAM.test(text)) return [];
    const spelled = files.spell(text);
    const isGuess = given.isGuess || sweep?.isGuess;
    const below = sweep && !printsNothing ? { ...sweep, needles: needles ?? sweep.needles, isGuess } : undefined;
    const access = { text, use, sweep: below };
    const [onlyFolder] = scope.folders?.length === 1 ? scope.folders : [];
    if (isAbsolute(spelled)) return [{ ...access, path: spelled, cwd: onlyFolder }];
    return (
      scope.folders?.map((cwd) => ({ ...access, path: `${cwd}/${spelled}`, cwd })) ?? [{ ...access, path: undefined }]
    );
  }
  if (use === "mention") return [];
  if (kind === "unknown" || (use !== "read" && use !== "list")) return [{ path: undefined, text, use }];
  // The command that listed the names was judged for seeing them, but not for what is in the files.
  if (use === "list" || printsNothing) return [];
  return (arg.among ?? []).flatMap(({ root, sweep }) => accessesOf({ ...given, arg: root, sweep }, scope, files));
}
