// Pi's trust prompt does not cover our project files, so the user accepts their content here.
import { createHash } from "node:crypto";
import { type TRecord, type TString, Type } from "typebox";
import { readStore, type Store, updateStore } from "../storage/store.ts";

function acceptedContent(): Store<TRecord<string, TString>> {
  return { file: "consent.json", version: 1, schema: Type.Record(Type.String(), Type.String()), empty: () => ({}) };
}

function digest(content: string): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Whether the user accepted exactly this content of `path`. An unreadable record means no. */
export function isAccepted(path: string, content: string): boolean {
  try {
    return readStore(acceptedContent())[path] === digest(content);
  } catch {
    return false;
  }
}

export async function accept(path: string, content: string): Promise<void> {
  await updateStore(acceptedContent(), (digests) => ({ ...digests, [path]: digest(content) }));
}
