import { existsSync } from "node:fs";
import { errorMessage, plural } from "../../kit/output/text.ts";
import type { Finding } from "../../kit/owners/checks.ts";
import { findProgram } from "../../kit/process/processes.ts";
import { startAfresh, unreadableAmong } from "../snapshots/damage.ts";
import { readSnapshot, type Snapshot } from "../snapshots/record.ts";
import type { Snapshotter } from "../snapshots/snapshotter.ts";
import { Declined } from "../snapshots/store.ts";
import { describeLosses } from "./losses.ts";
import type { Recorder } from "./recorder.ts";

/** Takes a real snapshot and reads it back, where this folder has a store. It makes none just to be checked. */
export async function checkRewind(recorder: Recorder, signal: AbortSignal): Promise<Finding> {
  if (!findProgram("git")) {
    return { status: "WARN", evidence: "git is not on PATH, so /rewind cannot cover files", remedy: "Install git." };
  }
  try {
    const snapshotter = await recorder.snapshotter();
    const { store } = snapshotter;
    if (!existsSync(store.folder)) {
      return {
        status: "SKIP",
        evidence: "this folder has no snapshot yet",
        remedy: "The agent's first change takes one.",
      };
    }
    const { snapshot, files } = await store.exclusively(() => takeAndVerify(snapshotter, signal), signal);
    if (snapshot.uncovered.length === 0)
      return { status: "PASS", evidence: `took a snapshot of ${plural(files, "file")} and read it back` };
    const remedy = "A command that plainly destroys them asks first. To cover them, raise the rewind limits.";
    return { status: "WARN", evidence: `no snapshot covers ${describeLosses(snapshot.uncovered)}`, remedy };
  } catch (error) {
    if (error instanceof Declined)
      return { status: "SKIP", evidence: error.message, remedy: "Until then, /rewind moves only the conversation." };
    return {
      status: "ERROR",
      evidence: `no snapshot can be taken: ${errorMessage(error)}`,
      remedy: "Make room in Pi's agent folder, or make it writable.",
    };
  }
}

async function takeAndVerify(
  snapshotter: Snapshotter,
  signal: AbortSignal,
): Promise<{ snapshot: Snapshot; files: number }> {
  const { store } = snapshotter;
  for (const isLastTry of [false, true]) {
    const snapshot = readSnapshot(store, await snapshotter.take({ signal }));
    const rows = await store.paths(["ls-tree", "-r", "-z", snapshot.tree], { signal }).catch(() => undefined);
    const ids = rows?.map((row) => row.split(/[ \t]/, 3)[2] ?? "");
    if (ids && (await unreadableAmong(store, ids)).size === 0)
      return { snapshot, files: ids.length + snapshot.held.length };
    if (!isLastTry) startAfresh(store);
  }
  throw new Error(`${store.folder} stays damaged, and should be removed`);
}
