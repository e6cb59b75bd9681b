import { isAbsolute } from "node:path";
import type { Effect } from "../../../kit/effects.ts";
import { attempt } from "../../../kit/process/disk.ts";
import { type FilePatch, parsePatch } from "./parse.ts";

export interface PatchCall {
  patch: string;
  cwd?: string;
}

/** With each path as it is written from the caller's folder, so that the guard judges the files that change. */
export function filesOf({ patch, cwd }: PatchCall): FilePatch[] {
  const locate = (path: string): string =>
    !cwd || isAbsolute(path) || /^~(\/|$)/.test(path) ? path : `${cwd}/${path}`;
  return parsePatch(patch).map((file) => ({
    ...file,
    path: locate(file.path),
    moveTo: file.moveTo && locate(file.moveTo),
  }));
}

/** None for a patch that cannot be read, since the tool then only says why. */
export function patchEffects(call: PatchCall): Effect[] {
  return (attempt(() => filesOf(call)) ?? []).flatMap(({ path, moveTo, text: diff }): Effect[] => {
    if (!moveTo) return [{ kind: "write", path, diff }];
    // Under its new name, a closed file could be read.
    return [
      { kind: "write", path, diff },
      { kind: "write", path: moveTo },
      { kind: "read", path },
    ];
  });
}
