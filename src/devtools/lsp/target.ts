import { resolvePath } from "../../kit/storage/resolve-path.ts";
import type { OpenDocument } from "./documents.ts";
import { under } from "./parameters.ts";
import { type Placement, placeFile } from "./placement.ts";
import type { Use } from "./pool.ts";
import type { Limits, Server } from "./server.ts";
import { readSource } from "./sources.ts";

export interface Target {
  /** The servers for the file, linters last. */
  placements: [Placement, ...Placement[]];
  /** Where the first of them would run for another file. */
  other(file: string): Placement | undefined;
  timeoutMs: number;
  ask<Result>(
    placement: Placement,
    job: (server: Server, document: OpenDocument, limits: Limits) => Promise<Result>,
  ): Promise<Result>;
}

/** The one file that a call is about. */
export async function targetOf(call: { path: string; root?: string; server?: string }, use: Use): Promise<Target> {
  const { pool, request, cwd } = use;
  const file = resolvePath(under(call.root, call.path), cwd);
  const { text } = await readSource(file);
  const { routes, timeoutMs } = await pool.config(request.signal);
  const [first, ...rest] = placeFile(file, routes, {
    cwd,
    server: call.server,
    root: call.root && resolvePath(call.root, cwd),
  }).toSorted((a, b) => Number(a.route.needsMarker ?? false) - Number(b.route.needsMarker ?? false));
  if (!first) throw new Error(`No language server is set up for ${call.path}. Add one in pi-lsp.json.`);
  return {
    placements: [first, ...rest],
    other: (path) => placeFile(path, routes, { cwd, server: first.route.name })[0],
    timeoutMs,
    ask: (placement, job) =>
      pool.run(placement, request, timeoutMs, async (server, limits) =>
        job(server, await server.documents.send(file, text, limits.signal), limits),
      ),
  };
}
