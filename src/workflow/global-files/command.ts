import { rm } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage, plural } from "../../kit/output/text.ts";
import type { Finding } from "../../kit/owners/checks.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { writeAtomically } from "../../kit/storage/files.ts";
import { readStore, updateStore } from "../../kit/storage/store.ts";
import { say } from "../../kit/ui/say.ts";
import { type FileChange, manifestStore, type Plan, planInstall, planUninstall, readExactly } from "./plan.ts";

export async function changeGlobalFiles(
  action: "install" | "uninstall",
  kit: Kit,
  args: string,
  ctx: ExtensionContext,
): Promise<void> {
  const allowed = action === "install" ? ["--skills", "--yes"] : ["--yes"];
  const flags = args.split(/\s+/).filter(Boolean);
  if (flags.some((flag) => !allowed.includes(flag)))
    throw new Error(`Use /rig ${action}-global [${allowed.join("] [")}].`);
  try {
    const known = readStore(manifestStore);
    const plan = action === "install" ? planInstall(known, flags.includes("--skills")) : planUninstall(known);
    if (plan.changes.length === 0) return say(ctx, ["There is nothing to change.", ...plan.remarks].join("\n"));
    const preview = [...describe(plan.changes), ...plan.remarks].join("\n");
    if (!flags.includes("--yes")) {
      const choices = [
        { id: "yes", label: "Make these changes" },
        { id: "no", label: "Cancel" },
      ];
      const answer = await kit.approvals.ask({
        asker: "rig",
        title: `${action} global files?`,
        body: preview,
        choices,
      });
      if (answer.status === "no-ui") return say(ctx, `${preview}\nNothing was changed. Add --yes to do this.`);
      if (answer.status !== "answered" || answer.choice !== "yes") return say(ctx, "Nothing was changed.");
    }
    await apply(plan);
    say(ctx, `${preview}\nDone. It applies after /reload.`);
  } catch (error) {
    throw new Error(`Nothing was changed. ${errorMessage(error)}`);
  }
}

function describe(changes: readonly FileChange[]): string[] {
  const verb = ({ path, before, after }: FileChange): string => {
    if (basename(path) === "APPEND_SYSTEM.md") return "Change the block of working rules in";
    if (before === undefined) return "Create in";
    return after === undefined ? "Remove from" : "Replace in";
  };
  const groups = Map.groupBy(changes, (change) => `${verb(change)} ${dirname(change.path)}`);
  return [...groups].map(([heading, files]) => `${heading}: ${files.map(({ path }) => basename(path)).join(", ")}`);
}

/** All of it or none. */
async function apply({ changes, manifest }: Plan): Promise<void> {
  const put = (path: string, text: string | undefined): Promise<void> =>
    text === undefined ? rm(path, { force: true }) : writeAtomically(path, text);
  const edited = changes.find(({ path, before }) => readExactly(path) !== before);
  if (edited) throw new Error(`${edited.path} was edited meanwhile. Try again.`);
  const done: FileChange[] = [];
  try {
    for (const change of changes) {
      await put(change.path, change.after);
      done.unshift(change);
    }
    await updateStore(manifestStore, () => manifest);
  } catch (error) {
    for (const { path, before } of done) await put(path, before);
    throw error;
  }
}

export function checkGlobalFiles(): Finding {
  const remedy = "Run /rig install-global.";
  try {
    const known = readStore(manifestStore);
    if (Object.keys(known).length === 0)
      return { status: "SKIP", evidence: "not installed; they are optional", remedy };
    const { changes, remarks } = planInstall(known, false);
    if (changes.length > 0)
      return { status: "WARN", evidence: `${plural(changes.length, "file")} out of date`, remedy };
    return { status: "PASS", evidence: ["the rules and roles are current", ...remarks].join("; ") };
  } catch (error) {
    return { status: "WARN", evidence: errorMessage(error), remedy: `Correct it. ${remedy}` };
  }
}
