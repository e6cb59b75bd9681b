// What the rig keeps about a workspace. It lies beside the folder, where the child does not write.
import { existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { attempt } from "../../kit/process/disk.ts";
import type { Workspace } from "../ledger.ts";

const VERSION = 1;

export interface Notes {
  /** The folders of dependencies that the rig copied in. */
  dependencies: string[];
  /** Those are in place and the set-up command has run. */
  isReady: boolean;
}

/** A real path. */
export function besideWorkspace({ path }: Workspace, name = ""): string {
  mkdirSync(`${path}.rig`, { recursive: true });
  return join(realpathSync(`${path}.rig`), name);
}

export function readNotes(workspace: Workspace): Notes {
  return readVersioned<Notes>(`${workspace.path}.rig/notes.json`) ?? { dependencies: [], isReady: false };
}

export async function updateNotes(workspace: Workspace, change: Partial<Notes>): Promise<void> {
  const file = besideWorkspace(workspace, "notes.json");
  await writeVersioned(`${file}.new`, { ...readNotes(workspace), ...change });
  await rename(`${file}.new`, file);
}

export function readVersioned<Data>(file: string): Data | undefined {
  if (!existsSync(file)) return undefined;
  const stored = attempt((): Data & { version: number } => JSON.parse(readFileSync(file, "utf8")));
  if (stored && stored.version > VERSION) throw new Error(`A newer pi-rig wrote ${file}. Update pi-rig.`);
  return stored;
}

export function writeVersioned(file: string, data: object): Promise<void> {
  return writeFile(file, JSON.stringify({ ...data, version: VERSION }), { flush: true });
}
