import { readFile, utimes } from "node:fs/promises";
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { type Static, Type } from "typebox";
import { Value } from "typebox/value";
import { trimCache } from "../../kit/storage/cache.ts";
import { writeAtomically } from "../../kit/storage/files.ts";
import { jsonObject } from "../http/service.ts";

const MAX_CACHE_MB = 200;
const TRIM_EVERY_MS = 60 * 60 * 1000;
let trimmedAt = 0;

const Meta = Type.Object({
  version: Type.Literal(1),
  /** After redirects. */
  url: Type.String(),
  fetchedAt: Type.String(),
  source: Type.Enum(["local", "jina"]),
  notes: Type.Array(Type.String()),
});

export type Page = Omit<Static<typeof Meta>, "version"> & { content: string };

const cacheRoot = (): string => join(getAgentDir(), "caches", "read-url");

/** An entry that is damaged or in another format counts as absent. */
export async function readCached(folder: string): Promise<Page | undefined> {
  const read = (name: string): Promise<string | undefined> =>
    readFile(join(cacheRoot(), folder, name), "utf8").catch(() => undefined);
  const meta = jsonObject((await read("meta.json")) ?? "");
  const content = await read("content.md");
  if (content === undefined || !Value.Check(Meta, meta) || Number.isNaN(Date.parse(meta.fetchedAt))) return undefined;
  // Marks it as used, for trimming. A cache that cannot be written can still be read.
  await utimes(join(cacheRoot(), folder), new Date(), new Date()).catch(() => {});
  return { ...meta, content };
}

export async function writeCached(folder: string, { content, ...meta }: Page): Promise<void> {
  const path = join(cacheRoot(), folder);
  await writeAtomically(join(path, "content.md"), content, 0o600);
  await writeAtomically(join(path, "meta.json"), `${JSON.stringify({ version: 1, ...meta }, null, 2)}\n`, 0o600);
  if (Date.now() - trimmedAt < TRIM_EVERY_MS) return;
  trimmedAt = Date.now();
  await trimCache(cacheRoot(), MAX_CACHE_MB * 2 ** 20);
}
