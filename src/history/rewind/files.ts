// Bringing the files back: what would change, what the user is shown, and doing it.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage, oneLine, plural } from "../../kit/output/text.ts";
import { isSecretPath } from "../../kit/storage/secrets.ts";
import { idleSpans, type PlacedCheckpoint } from "./checkpoints.ts";
import type { Recorder } from "./recorder.ts";
import { changesBetween, type FileChange, planRestore, restore } from "./restore.ts";
import { readSnapshot, takeSnapshot } from "./snapshot.ts";

export interface FilePlan {
  target: string;
  changes: FileChange[];
  /** The paths among them that changed while the agent was not working. */
  yours: Set<string>;
  preview: string;
}

const MAX_LISTED = 200;
const MAX_DIFFED = 50;
const MAX_DIFF_BYTES = 200_000;

export async function planFiles(
  recorder: Recorder,
  checkpoint: PlacedCheckpoint,
  ctx: ExtensionContext,
): Promise<FilePlan> {
  const { snapshot: target, failure } = checkpoint;
  if (!target) throw new Error(`No snapshot was taken: ${failure}.`);
  const store = await recorder.store();
  return store.exclusively(async () => {
    const now = await takeSnapshot(store, recorder.settings);
    const changes = await planRestore(store, now, target);
    const touched = new Set<string>();
    for (const span of idleSpans(ctx.sessionManager.getEntries(), checkpoint.id, now))
      for (const { path } of await changesBetween(store, ...span)) touched.add(path);
    const yours = touched.intersection(new Set(changes.map(({ path }) => path)));

    const sorted = changes.toSorted((a, b) => Number(yours.has(b.path)) - Number(yours.has(a.path)));
    const rows = sorted
      .slice(0, MAX_LISTED)
      .map(({ action, path }) => `${action} ${oneLine(path)}${yours.has(path) ? "  (you changed it since)" : ""}`);
    if (changes.length > MAX_LISTED) rows.push(`and ${changes.length - MAX_LISTED} more`);
    const shown = sorted
      .map(({ path }) => path)
      .filter((path) => !isSecretPath(path))
      .slice(0, MAX_DIFFED);
    const trees = [now, target].map((id) => readSnapshot(store, id).tree);
    const options = { maxBytes: MAX_DIFF_BYTES, env: { GIT_LITERAL_PATHSPECS: "1" } };
    const diff =
      shown.length === 0
        ? ""
        : await store
            .git(["diff-tree", "-r", "-p", ...trees, "--", ...shown], options)
            .catch((error: unknown) => `The diff is not shown: ${errorMessage(error)}`);
    const preview = `${rows.join("\n")}\n\n${diff.replace(/^(diff --git|index \w+\.\.).*\n/gm, "")}`.trim();
    return { target, changes, yours, preview };
  });
}

/** Carries out a plan, unless the files have changed since its preview. Returns what to tell the user. */
export async function applyFiles(
  recorder: Recorder,
  plan: FilePlan,
  { keepYours, movesConversation }: { keepYours: boolean; movesConversation: boolean },
): Promise<string> {
  const store = await recorder.store();
  return store.exclusively(async () => {
    const now = await takeSnapshot(store, recorder.settings);
    // Only what was previewed is touched, and only if it is still as it was shown.
    const current = new Map((await planRestore(store, now, plan.target)).map((change) => [change.path, change]));
    const changes = plan.changes.filter(({ path }) => !(keepYours && plan.yours.has(path)));
    const moved = changes.find(({ path, from }) => current.get(path)?.from !== from);
    if (moved) throw new Error(`${moved.path} changed after the preview, so nothing was rewound. Run /rewind again.`);

    recorder.note({ moment: "rewind", snapshot: now, movesConversation });
    const blocked = await restore(store, plan.target, changes, recorder.kit.settings.cwd).catch((error: unknown) => {
      throw new Error(`The rewind stopped part way: ${errorMessage(error)}. Mend that, then run /rewind undo.`);
    });
    recorder.note({ moment: "after", snapshot: await takeSnapshot(store, recorder.settings) });
    return [
      `Restored ${plural(changes.length - blocked.length, "file")}.`,
      keepYours && plan.yours.size > 0 && `Kept ${plural(plan.yours.size, "file")} that you changed.`,
      blocked.length > 0 && `Left alone, because ignored or large files are in the way: ${blocked.join(", ")}.`,
    ]
      .filter(Boolean)
      .join(" ");
  });
}
