// What a call plainly says that it changes. A script says nothing, so snapshots never rely on this.
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileOf, type RunEffect } from "../../kit/effects.ts";
import type { Call } from "../../kit/owners/calls.ts";
import { disk } from "../../kit/process/disk.ts";
import { parseCommand } from "../../kit/process/shell/analyse.ts";
import type { Access, Step } from "../../kit/process/shell/types.ts";
import { inSlices, type Work } from "../../kit/process/slices.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";

export interface PlainChange {
  /** Absolute. */
  path: string;
  /** `removes` takes all below the path too, and `fills` may overwrite any of that. `adds` loses nothing. */
  how: "removes" | "overwrites" | "fills" | "adds";
}

export interface PlainEffects {
  changes: PlainChange[];
  steps: Step[];
}

const ONLY_ADDS = new Set(["mkdir", "rmdir", "touch", "chmod", "chown"]);
const REMOVES = new Set(["rm", "unlink", "find"]);

const known = new WeakMap<Call["effects"], Promise<PlainEffects>>();

export function plainEffectsOf(call: Call): Promise<PlainEffects> {
  const found = known.get(call.effects) ?? inSlices(read(call));
  known.set(call.effects, found);
  return found;
}

function* read({ effects, caller }: Call): Work<PlainEffects> {
  const found: PlainEffects = { changes: [], steps: [] };
  const files = disk.remembering();
  for (const effect of effects) {
    if (effect.kind === "write")
      found.changes.push({ path: files.real(fileOf(effect, caller.cwd)), how: "overwrites" });
    if (effect.kind !== "run") continue;
    for (const step of yield* stepsOf(effect, caller.cwd)) {
      found.steps.push(step);
      for (const access of [...step.accesses, ...removedAmongListed(step)]) {
        yield;
        const how = howOf(step, access);
        if (!how || access.path === undefined) continue;
        // Removing a link leaves what it leads to, unless a slash follows its name.
        const isItself = how !== "overwrites" && how !== "fills" && !/\/\.{0,2}$/.test(access.path);
        const path = isItself ? join(files.real(dirname(access.path)), basename(access.path)) : files.real(access.path);
        found.changes.push({ path, how });
      }
    }
  }
  return found;
}

function* stepsOf({ command, cwd = "." }: RunEffect, base: string): Work<Step[]> {
  const surroundings = { cwd: resolvePath(cwd, base), home: homedir(), env: process.env, files: disk };
  return (yield* parseCommand(command, surroundings))?.steps ?? [];
}

function programOf({ words }: Step): string {
  return basename(words[0]?.text ?? "");
}

/** As in `find data | xargs rm`. */
function removedAmongListed(step: Step): Access[] {
  if (programOf(step) !== "rm") return [];
  const roots = step.words.flatMap(({ among = [] }) => among.map(({ root }) => root.text));
  return roots.flatMap((text) =>
    (step.folders ?? []).map((folder): Access => ({ path: resolve(folder, text), text, use: "remove" })),
  );
}

function howOf(step: Step, { use, path }: Access): PlainChange["how"] | undefined {
  const program = programOf(step);
  if (use === "redirect") return step.text.includes(">>") ? "adds" : "overwrites";
  if (use !== "write" && use !== "remove") return undefined;
  if (REMOVES.has(program)) return "removes";
  if (program === "cp" && path !== undefined && disk.kind(path) === "folder") return "fills";
  // What `mv` takes away is still there under another name.
  return use === "remove" || ONLY_ADDS.has(program) ? "adds" : "overwrites";
}
