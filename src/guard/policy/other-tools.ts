// What another package's tool does with its arguments is unknown, but it may not be handed what the guard closes.
import { isAbsolute } from "node:path/posix";
import type { NamedValue, UnknownEffect } from "../../kit/effects.ts";
import { attempt } from "../../kit/process/disk.ts";
import type { Work } from "../../kit/process/slices.ts";
import { hasWildcard } from "../../kit/storage/glob.ts";
import { judgeCommand } from "./command.ts";
import { judgeOtherSweeps } from "./other-sweeps.ts";
import { judgePath } from "./paths.ts";
import { type Objection, type Situation, singlesOut } from "./types.ts";

const MAX_FOLDERS = 4;

export function* judgeOtherArguments({ values = [], readOnly }: UnknownEffect, given: Situation): Work<Objection[]> {
  // What the mode bars would hide the objections that are looked for. The tool as a whole meets the mode.
  const mode = { ...given.mode, edit: "allow", shell: "allow" } as const;
  const situation = { ...given, mode, sandbox: false };
  const folders = values.filter(({ role }) => role === "folder").slice(0, MAX_FOLDERS);
  const uses = readOnly ? (["read"] as const) : (["read", "write"] as const);
  const found: Objection[][] = [];
  for (const value of values) {
    yield;
    if (value.role === "command") {
      const cwd = locate(folders[0]?.text ?? ".", situation) ?? situation.caller.cwd;
      found.push((yield* judgeCommand(value.text, cwd, situation, { mayBeOtherLanguage: true })).objections);
      continue;
    }
    for (const path of placesOf(value, folders, situation)) {
      // Only an argument that is named as a path is taken for one to write.
      for (const use of isPlace(value) ? uses : uses.slice(0, 1)) found.push(judgePath(path, use, "tool", situation));
    }
  }
  return [...found.flat().filter(singlesOut), ...(yield* judgeOtherSweeps(values, situation))];
}

function isPlace({ role }: NamedValue): boolean {
  return role === "path" || role === "folder";
}

function placesOf(value: NamedValue, folders: NamedValue[], situation: Situation): string[] {
  const { files } = situation;
  const isRelative = value.role === "path" && !isAbsolute(files.spell(value.text));
  const inFolders = isRelative ? folders.map((folder) => `${folder.text}/${value.text}`) : [];
  const places = [value.text, ...inFolders].flatMap((written) => locate(written, situation) ?? []);
  if (isPlace(value) || (value.role === "glob" && hasWildcard(value.text))) return places;
  // A search for the word "secrets" does not open the folder of that name.
  const looksLikePath = /[\\/]/.test(value.text);
  return places.filter((path) => (looksLikePath ? files.kind(path) : files.kind(path) === "file"));
}

/** Undefined for a `file://` URL that names no file here. */
function locate(written: string, situation: Situation): string | undefined {
  return attempt(() => situation.locate(written));
}
