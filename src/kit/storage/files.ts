import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { errorCode } from "../output/text.ts";

const LONGEST_PAUSE_MS = 150;

interface LockOptions {
  /** After this long, the lock of a process that was killed is taken over. */
  staleMs?: number;
  /** Half as long again as that, unless given. */
  waitMs?: number;
  signal?: AbortSignal;
}

/** Runs `work` while no other Pi process changes `path`. */
export async function withFileLock<Result>(
  path: string,
  work: () => Promise<Result>,
  options: LockOptions = {},
): Promise<Result> {
  await mkdir(dirname(path), { recursive: true });
  const release = await acquire(path, options);
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/** Waits only for another holder. A disk that is read-only or full would not get better. */
async function acquire(
  path: string,
  { staleMs = 10_000, waitMs = staleMs * 1.5, signal }: LockOptions,
): Promise<() => Promise<void>> {
  const deadline = Date.now() + waitMs;
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    try {
      // The default for a lost lock throws from a timer and would end Pi; writes stay atomic without it.
      return await lock(path, { realpath: false, stale: staleMs, onCompromised: () => {} });
    } catch (error) {
      if (errorCode(error) !== "ELOCKED" || Date.now() > deadline) throw error;
    }
    await sleep(pauseMs * (1 + Math.random()), undefined, { signal });
  }
}

/** Replaces a file whole or not at all. Without `mode`, an existing file keeps its own. */
export async function writeAtomically(path: string, content: string | Buffer, mode?: number): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, content, mode === undefined ? {} : { mode });
}
