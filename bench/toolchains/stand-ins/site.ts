// What the stand-in for one host is, and the replies that several of them give.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { zipSync } from "fflate";
import type { Home } from "../../../test/harness/home.ts";

export interface Visit {
  url: URL;
  request: IncomingMessage;
  home: Home;
}

export interface Reply {
  status?: number;
  headers?: OutgoingHttpHeaders;
  body: string | Uint8Array;
}

/** Undefined is a 404. */
export type Site = (visit: Visit) => Reply | undefined | Promise<Reply | undefined>;

export function json(value: unknown, status = 200): Reply {
  return { status, headers: { "content-type": "application/json" }, body: JSON.stringify(value) };
}

export function zip(files: Record<string, string>): Uint8Array {
  const entries = Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]);
  return zipSync(Object.fromEntries(entries));
}

/** It is packed once, because its times change its checksum. */
export function lazyTarball(top: string, files: Record<string, string>): () => Buffer {
  let packed: Buffer | undefined;
  return () => {
    packed ??= pack(top, files);
    return packed;
  };
}

function pack(top: string, files: Record<string, string>): Buffer {
  const folder = mkdtempSync(join(tmpdir(), "rig-"));
  try {
    for (const [route, text] of Object.entries(files)) {
      const path = join(folder, top, route);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
    return execFileSync("tar", ["-czf", "-", top], { cwd: folder });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
