import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import type { Static, TSchema } from "typebox";
import { Value } from "typebox/value";
import { errorCode, isRecord } from "../output/text.ts";

/** A JSON file `{ version, data }` under `<agent dir>/rig/`. */
export interface Store<Schema extends TSchema> {
  file: string;
  version: number;
  schema: Schema;
  empty(): Static<Schema>;
}

export function statePath(...parts: string[]): string {
  return join(getAgentDir(), "rig", ...parts);
}

/** A missing or damaged file reads as empty. One written by a newer pi-rig throws. */
export function readStore<Schema extends TSchema>(store: Store<Schema>): Static<Schema> {
  return inspect(store).data;
}

/** Changes the data under a lock. A damaged file is first set aside as `<file>.damaged-<time>`. */
export async function updateStore<Schema extends TSchema>(
  store: Store<Schema>,
  change: (data: Static<Schema>) => Static<Schema>,
): Promise<Static<Schema>> {
  const { withFileLock, writeAtomically } = await import("./files.ts");
  const path = statePath(store.file);
  return withFileLock(path, async () => {
    const current = inspect(store);
    if (current.damaged) renameSync(path, `${path}.damaged-${Date.now()}`);
    const data = change(current.data);
    await writeAtomically(path, `${JSON.stringify({ version: store.version, data }, null, 2)}\n`, 0o600);
    return data;
  });
}

function inspect<Schema extends TSchema>(store: Store<Schema>): { data: Static<Schema>; damaged: boolean } {
  const path = statePath(store.file);
  let content: unknown;
  try {
    content = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    if (errorCode(error) === "ENOENT") return { data: store.empty(), damaged: false };
    if (!(error instanceof SyntaxError)) throw error;
  }
  const { version, data } = isRecord(content) ? content : { version: undefined, data: undefined };
  if (typeof version === "number" && version > store.version) {
    throw new Error(`${path} has format ${version}, but this pi-rig reads ${store.version}. Update pi-rig.`);
  }
  return version === store.version && Value.Check(store.schema, data)
    ? { data, damaged: false }
    : { data: store.empty(), damaged: true };
}
