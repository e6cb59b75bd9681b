// Masks the file in which a tool left output that was too long for its result.
import { createReadStream, createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { spillDir } from "../../kit/output/spill.ts";
import { isRecord, textOf } from "../../kit/output/text.ts";
import type { Result } from "../../kit/owners/calls.ts";
import type { Mask } from "../../kit/ports/masking.ts";
import { disk } from "../../kit/process/disk.ts";

const SAVED_BY_RIG = /^Saved-To: (.+)\nSize: /m;

export async function maskSavedOutput(result: Result, mask: Mask): Promise<void> {
  const path = savedFile(result);
  if (!path || disk.kind(path) !== "file" || !(await holdsSecret(path, mask))) return;
  const copy = `${path}.masked`;
  try {
    await pipeline(maskedChunks(path, mask), createWriteStream(copy, { mode: 0o600, flags: "wx" }));
    await rename(copy, path);
  } finally {
    await rm(copy, { force: true });
  }
}

/** A result can name any path, so only the places of saved output count. */
function savedFile({ content, details }: Result): string | undefined {
  const ours = SAVED_BY_RIG.exec(textOf(content))?.[1];
  if (ours && dirname(ours) === spillDir()) return ours;
  const pis = isRecord(details) ? details.fullOutputPath : undefined;
  return typeof pis === "string" && dirname(pis) === tmpdir() && basename(pis).startsWith("pi-") ? pis : undefined;
}

async function holdsSecret(path: string, mask: Mask): Promise<boolean> {
  const stream = mask.stream();
  let pending = Buffer.alloc(0);
  const differs = (masked: Buffer): boolean => !masked.equals(pending.subarray(0, masked.length));
  for await (const chunk of createReadStream(path)) {
    pending = Buffer.concat([pending, chunk]);
    const masked = stream.write(chunk);
    if (differs(masked)) return true;
    pending = pending.subarray(masked.length);
  }
  return differs(stream.end());
}

async function* maskedChunks(path: string, mask: Mask): AsyncGenerator<Buffer> {
  const stream = mask.stream();
  for await (const chunk of createReadStream(path)) yield stream.write(chunk);
  yield stream.end();
}
