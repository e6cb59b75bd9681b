// "Always for this project". Kept under the agent dir, where neither the project nor the sandbox can write.
import { Type } from "typebox";
import { disk } from "../kit/process/disk.ts";
import { readStore, updateStore } from "../kit/storage/store.ts";

const STORE = {
  file: "grants.json",
  version: 1,
  schema: Type.Record(Type.String(), Type.Array(Type.String())),
  empty: (): Record<string, string[]> => ({}),
};

export function projectGrants(project: string): string[] {
  return readStore(STORE)[disk.real(project)] ?? [];
}

export async function changeProjectGrants(project: string, change: (rules: string[]) => string[]): Promise<void> {
  const key = disk.real(project);
  await updateStore(STORE, (all) => ({ ...all, [key]: [...new Set(change(all[key] ?? []))] }));
}
