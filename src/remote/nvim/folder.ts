import { chmodSync, lstatSync, mkdirSync, readdirSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../kit/output/text.ts";

const SOCKET_FILE = /^[0-9a-f]{12}-(\d+)\.sock(\.info)?$/;

/** Why a folder cannot hold this user's sockets. Its owner could put another program in Pi's place. */
export function objectionTo(stats: Pick<Stats, "uid" | "isDirectory">, uid: number): string | undefined {
  if (stats.uid !== uid) return "belongs to another user";
  return stats.isDirectory() ? undefined : "is a link or a file";
}

/** Makes the folder private to this user, and clears what ended processes left in it. */
export function prepareFolder(folder: string): void {
  if (!process.getuid) throw new Error("it needs Unix sockets. On Windows, use WSL.");
  if (!lstatSync(folder, { throwIfNoEntry: false })) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  const objection = objectionTo(stats, process.getuid());
  if (objection) throw new Error(`${folder} ${objection}. Remove it, or set nvim.folder to another.`);
  const names = readdirSync(folder);
  // Closing a folder such as /tmp would lock others out of it.
  if (stats.mode & 0o077 && names.some((name) => !name.includes(".sock")))
    throw new Error(`${folder} holds other files and is open to other users. Set nvim.folder to a new folder.`);
  chmodSync(folder, 0o700);
  for (const name of names) {
    const pid = SOCKET_FILE.exec(name)?.[1];
    if (pid && !isAnotherRunning(Number(pid))) rmSync(join(folder, name), { force: true });
  }
}

function isAnotherRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
