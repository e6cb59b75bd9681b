import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { type LoopbackServer, listen } from "../test/harness/server.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".json": "application/json",
  ".md": "text/markdown; charset=utf-8",
  ".pdf": "application/pdf",
};

export function serveSite(folder: string): Promise<LoopbackServer> {
  return listen(async (request, response) => {
    // The URL parser has already removed any `..`.
    const path = new URL(request.url ?? "/", "http://site").pathname.replace(/\/$/, "/index.html");
    const content = await readFile(join(folder, path)).catch(() => undefined);
    response.writeHead(content ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "text/plain" });
    response.end(content ?? "Not found");
  });
}
