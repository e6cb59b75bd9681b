import { randomBytes } from "node:crypto";
import { mkdir, open, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { drain } from "../http/body.ts";

const MAX_FILE_GB = 2;

/** Checked before the request, which may not be safe to send twice. */
export async function checkDestination(path: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Error(`Cannot save to ${path}: it is not a regular file. Name a file.`);
}

/** Streams a body into a file, which is replaced only once the download is complete. Returns its size. */
export async function saveBody(body: AsyncIterable<Buffer>, destination: string): Promise<number> {
  const path = await realpath(destination).catch(() => destination);
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${randomBytes(4).toString("hex")}.part`;
  const file = await open(draft, "wx", (await stat(path).catch(() => undefined))?.mode);
  try {
    const { size, truncated } = await drain(body, MAX_FILE_GB * 2 ** 30, (chunk) => file.appendFile(chunk)).finally(
      () => file.close(),
    );
    if (truncated) throw new Error(`The download is larger than ${MAX_FILE_GB} GB, so nothing was saved.`);
    await withFileMutationQueue(path, () => rename(draft, path));
    return size;
  } finally {
    await rm(draft, { force: true });
  }
}
