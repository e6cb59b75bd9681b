import { open, rm } from "node:fs/promises";
import { newSpillPath } from "../../kit/output/spill.ts";
import { collect, drain, peek } from "../http/body.ts";
import type { HttpResponse } from "../http/client.ts";
import { MAX_TEXT_MB } from "./convert.ts";
import { type Content, classify } from "./kind.ts";

const MAX_BINARY_MB = 50;
const SNIFF_BYTES = 64 * 1024;

export type Received = Omit<HttpResponse, "body"> & {
  content: Content;
  /** Says where the body was cut, if it was. */
  truncation?: string;
} & ({ bytes: Buffer } | { path: string; size: number });

/** Reads a reply within the limits: text into memory, anything else untouched into a private file. */
export async function receive({ body, ...response }: HttpResponse): Promise<Received> {
  const { hostname, pathname } = new URL(response.url);
  const offered = /filename\*?=(?:[\w-]+'\w*')?"?([^";]+)/i.exec(response.headers["content-disposition"] ?? "")?.[1];
  const { head, all } = await peek(body, SNIFF_BYTES);
  const content = classify(head.subarray(0, SNIFF_BYTES), response.headers["content-type"], offered ?? pathname);
  if (content.kind !== "binary" || head.length === 0) {
    const { bytes, truncated } = await collect(all, MAX_TEXT_MB * 2 ** 20);
    const truncation = truncated ? `Truncated to the first ${MAX_TEXT_MB} MB.` : undefined;
    return { ...response, content, bytes, truncation };
  }
  const path = await newSpillPath(hostname, content.extension);
  const file = await open(path, "wx", 0o600);
  try {
    const { size, truncated } = await drain(all, MAX_BINARY_MB * 2 ** 20, (chunk) => file.appendFile(chunk));
    const truncation = truncated ? `Truncated to the first ${MAX_BINARY_MB} MB; the file is incomplete.` : undefined;
    return { ...response, content, path, size, truncation };
  } catch (error) {
    await rm(path);
    throw error;
  } finally {
    await file.close();
  }
}
