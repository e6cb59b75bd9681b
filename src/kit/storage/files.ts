import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";

/** Runs `work` while no other Pi process changes `path`. Waits long enough to outlast a killed holder's lock. */
export async function withFileLock<Result>(
  path: string,
  work: () => Promise<Result>,
  staleMs = 10_000,
): Promise<Result> {
  await mkdir(dirname(path), { recursive: true });
  const release = await lock(path, {
    realpath: false,
    stale: staleMs,
    retries: { retries: staleMs / 100, minTimeout: 10, maxTimeout: 150, randomize: true },
    // The default throws from a timer and would end Pi; writes stay atomic without the lock.
    onCompromised: () => {},
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/** Replaces a file whole or not at all. Without `mode`, an existing file keeps its own. */
export async function writeAtomically(path: string, content: string | Buffer, mode?: number): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, content, mode === undefined ? {} : { mode });
}
