// Folders that are no longer needed go aside at once and are deleted later, since a large one takes seconds.
import { randomUUID } from "node:crypto";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { disk } from "../../kit/process/disk.ts";
import { Queue } from "../../kit/process/queue.ts";
import { identityOf } from "../../kit/storage/edits.ts";
import type { Workspace } from "../ledger.ts";
import { removeInBulk } from "./bulk.ts";

const removals = new Queue();

export async function moveToTrash(workspace: Workspace, folder: string): Promise<void> {
  if (identityOf(folder) === undefined) return;
  await mkdir(trashOf(workspace), { recursive: true });
  await rename(folder, join(trashOf(workspace), randomUUID()));
}

/** Also deletes what an earlier Pi left there. */
export function emptyTrash(workspace: Workspace): Promise<void> {
  const trash = trashOf(workspace);
  return removals.run(async () => {
    for (const name of disk.list(trash)) await removeInBulk(join(trash, name));
  });
}

function trashOf({ path }: Workspace): string {
  return join(dirname(path), ".trash");
}
