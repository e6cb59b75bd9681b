// Which snapshot belongs to which point of the conversation.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { EntryKind } from "../../kit/storage/entries.ts";

export const CHECKPOINT_ENTRY = new EntryKind<Checkpoint>({ type: "rig:checkpoint" });

/** The session entry. */
export interface Checkpoint {
  version: 1;
  /** Before a prompt's first write, before a rewind, or after either. */
  moment: "before" | "rewind" | "after";
  snapshot?: string;
  /** Why there is no snapshot. */
  failure?: string;
  /** This rewind also moved the conversation. */
  movesConversation?: boolean;
}

export type PlacedCheckpoint = Checkpoint & { id: string };

export function checkpointsIn(entries: readonly SessionEntry[]): PlacedCheckpoint[] {
  return CHECKPOINT_ENTRY.among(entries).flatMap(({ id, data }) => (data ? [{ ...data, id }] : []));
}

/** The first checkpoint made onward from an entry, which shows the files as they were at that entry. */
export function firstCheckpointFrom(entries: readonly SessionEntry[], id: string | null): PlacedCheckpoint | undefined {
  const onward = new Set([id]);
  const descendants = entries.filter((entry) => onward.has(entry.parentId) && onward.add(entry.id));
  return checkpointsIn(descendants).find(({ snapshot, failure }) => snapshot ?? failure);
}

/** The spans since a checkpoint in which the agent was not working, as pairs of snapshots. */
export function idleSpans(entries: readonly SessionEntry[], sinceId: string, now: string): [string, string][] {
  const all = checkpointsIn(entries).filter(({ snapshot }) => snapshot);
  const since = all.slice(all.findIndex(({ id }) => id === sinceId));
  // A turn that was cut short has no "after". What changed then is in doubt, so it counts as the user's.
  return since.flatMap(({ snapshot = now, moment }, at): [string, string][] => {
    const next = since[at + 1];
    return moment !== "after" && next?.moment === "after" ? [] : [[snapshot, next?.snapshot ?? now]];
  });
}
