import { mkdirSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import { attempt } from "../../kit/process/disk.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import type { Situation } from "../policy/types.ts";
import { objectsTo } from "./plan/project.ts";

/** Only a folder that exists can be opened to a command. Returns a function that removes those that stayed empty. */
export function makeDestinations(folders: readonly string[], situation: Situation): () => void {
  const allowed = folders.filter((folder) => !objectsTo("write", folder, situation));
  const made = allowed.map((folder) => ({ folder, top: attempt(() => mkdirSync(folder, { recursive: true })) }));
  return () => {
    for (const { folder, top } of made.toReversed()) {
      for (let path = folder; top && isWithin(top, path); path = dirname(path)) attempt(() => rmdirSync(path));
    }
  };
}
