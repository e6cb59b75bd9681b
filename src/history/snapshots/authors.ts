// Which of the changes since a snapshot are not this conversation's work.
import { join } from "node:path";
import { identityOf } from "../../kit/storage/edits.ts";
import { type Activity, activitiesSince, changedAt, endOf, wasBusyAt } from "./activity.ts";
import { fileOfGitName, isGitName } from "./git-changes.ts";
import { namesChanged, type Span } from "./plan.ts";
import { within } from "./record.ts";
import type { SnapshotStore } from "./store.ts";

export type Author = "you" | "another Pi";

export interface Timeline {
  /** This Pi session's id. */
  session: string;
  /** When the snapshot was taken. */
  since: number;
  /** When the agents of this session were not working. */
  idle: Span[];
  /** What the user is known to have changed otherwise. */
  yours: string[];
}

/** `names` are paths, and names of git's things. Those that are left out are the agent's. */
export async function otherAuthors(
  store: SnapshotStore,
  names: string[],
  now: string,
  timeline: Timeline,
): Promise<Map<string, Author>> {
  const yours = new Set(timeline.yours);
  for (const span of timeline.idle) {
    // Where a snapshot has been pruned, any change may be the user's.
    for (const name of (await namesChanged(store, span)) ?? names) yours.add(name);
  }
  const authors = new Map<string, Author>(names.filter((name) => yours.has(name)).map((name) => [name, "you"]));
  const activities = activitiesSince(store, timeline.since);
  const own = activities.filter(({ session }) => session === timeline.session);
  for (const other of activities.filter(({ session }) => session !== timeline.session)) {
    const span: Span | undefined = other.from ? [other.from, other.to ?? now] : undefined;
    const changed = new Set(span && (await namesChanged(store, span)));
    const isTheirs = workOf(other, changed, own, store.root);
    for (const name of names.filter(isTheirs)) authors.set(name, "another Pi");
  }
  return authors;
}

/** Errs towards yes, since the file is then kept and named. */
function workOf(
  other: Activity,
  changedMeanwhile: Set<string>,
  own: Activity[],
  root: string,
): (name: string) => boolean {
  const isClaimed = within(other.claims);
  const isOwnClaim = within(own.flatMap(({ claims }) => claims));
  return (name) => {
    if (isGitName(name)) return changedMeanwhile.has(name);
    if (isClaimed(name)) return true;
    const time = changedAt(join(root, name));
    const wasOwnCallRunning = own.some((activity) => wasBusyAt(activity, time));
    if (wasBusyAt(other, time)) return !(wasOwnCallRunning && isOwnClaim(name));
    if (!changedMeanwhile.has(name)) return false;
    // A later change of ours hides the time of theirs.
    const isLater = other.to !== undefined && time > endOf(other);
    return !wasOwnCallRunning || (isLater && !own.some((activity) => overlap(activity, other)));
  };
}

function overlap({ windows }: Activity, other: Activity): boolean {
  const start = other.windows[0]?.[0] ?? 0;
  return windows.some(([from, to]) => to >= start && from <= endOf(other));
}

/** Of what has changed since a stretch of work that a kill cut short began, that which came after its last call. */
export async function changedAfterKill(
  store: SnapshotStore,
  activity: Activity,
  span: Span,
): Promise<string[] | undefined> {
  const end = endOf(activity);
  const isLater = (name: string): boolean => {
    const path = isGitName(name) ? fileOfGitName(name) : join(store.root, name);
    // The time of a deletion is lost, and bringing a file back harms nothing.
    return identityOf(path) !== undefined && changedAt(path) > end;
  };
  return (await namesChanged(store, span))?.filter(isLater);
}
