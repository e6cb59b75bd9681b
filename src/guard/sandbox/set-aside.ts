// Where nothing stands in for `.pi`, one that a command has made is put to the user.
import { existsSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { disk } from "../../kit/process/disk.ts";
import { judgePath } from "../policy/paths.ts";
import type { Asking, Want } from "./asking.ts";
import type { AccessPlan } from "./plan/access-plan.ts";

const checks = new WeakMap<AccessPlan, Promise<void>>();

export async function checkUnguarded(plan: AccessPlan, asking: Asking): Promise<void> {
  const path = plan.unguarded;
  // An empty one is another command's placeholder.
  const isMade = path && (disk.kind(path) === "file" || disk.real(path) !== path || disk.list(path).length > 0);
  if (isMade && !checks.has(plan)) checks.set(plan, settle(path, asking));
  await checks.get(plan);
}

/** It is set aside first, so that it has no effect should Pi end while the question is open. */
async function settle(path: string, asking: Asking): Promise<void> {
  const aside = freeName(dirname(path));
  renameSync(path, aside);
  const want: Want = {
    what: `it keeps commands from making .pi, which is now ${basename(aside)}`,
    judge: (situation) => judgePath(path, "write", "sandbox", situation),
  };
  if (await asking.offer(want)) renameSync(aside, path);
}

function freeName(folder: string): string {
  for (let number = 1; ; number++) {
    const path = join(folder, number === 1 ? "pi-set-aside" : `pi-set-aside-${number}`);
    if (!existsSync(path)) return path;
  }
}
