import { withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { disk } from "../process/disk.ts";

/** Holds Pi's queue of every file, taken in one order, so that no edit slips in between a check and a write. */
export function withFilesQueued<Value>(files: readonly string[], work: () => Promise<Value>): Promise<Value> {
  const paths = new Set(files.map((file) => disk.real(file)).sort());
  return paths.values().reduce((inner, path) => () => withFileMutationQueue(path, inner), work)();
}
