// What `gust ctl comments` prints.
import { type Static, type TSchema, Type } from "typebox";
import { clip, oneLine } from "../../kit/output/text.ts";
import { explainMismatch } from "../../kit/settings/file.ts";

/** Go writes an empty list as null. */
const listOf = <Item extends TSchema>(item: Item) => Type.Union([Type.Array(item), Type.Null()]);

const thread = Type.Object({
  // An id is passed back as an argument, so it must not look like an option.
  id: Type.String({ pattern: "^\\w[\\w.:-]{0,127}$" }),
  path: Type.String(),
  text: Type.String(),
  html: Type.Optional(Type.String()),
  locator: Type.Optional(Type.Unknown()),
  state: Type.String(),
  messages: Type.Optional(listOf(Type.Object({ author: Type.String(), text: Type.String() }))),
});
const snapshot = Type.Object({ cursor: Type.String({ pattern: "^\\d+$" }), comments: listOf(thread) });

export type Thread = Static<typeof thread>;

export interface Snapshot {
  /** Unix nanoseconds, which a number would round. */
  cursor: string;
  threads: Thread[];
}

export function readThread(json: string): Thread {
  return read(thread, json);
}

export function readThreads(json: string): Thread[] {
  return read(listOf(thread), json) ?? [];
}

export function readSnapshot(json: string): Snapshot {
  const { cursor, comments } = read(snapshot, json);
  return { cursor, threads: comments ?? [] };
}

export function humanReplies({ messages }: Thread): number {
  return messages?.filter(({ author }) => author === "human").length ?? 0;
}

/** `answered` is how many human replies the thread had when a worker last took it. */
export function awaitsWorker(candidate: Thread, answered: number | undefined): boolean {
  if (candidate.state !== "submitted" && candidate.state !== "seen") return false;
  if (answered !== undefined) return humanReplies(candidate) > answered;
  return candidate.state === "submitted" || candidate.messages?.at(-1)?.author !== "agent";
}

function read<Schema extends TSchema>(schema: Schema, json: string): Static<Schema> {
  const keepCursor = (key: string, value: unknown, context?: { source?: string }): unknown =>
    key === "cursor" && typeof value === "number" ? context?.source : value;
  let value: unknown;
  try {
    value = JSON.parse(json.trim(), keepCursor);
  } catch {
    throw new Error(`Gust printed "${clip(oneLine(json), 80)}", which is not JSON. Check gust.command.`);
  }
  const mismatch = explainMismatch("output", schema, value);
  if (mismatch) throw new Error(`Gust's ${mismatch} This version of Gust may not be supported.`);
  return value as Static<Schema>;
}
