import { fileOf, writesIn } from "../../kit/effects.ts";
import type { Call } from "../../kit/owners/calls.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { EditChecks } from "./edit-checks.ts";
import { type Baseline, baselineOf } from "./new-errors.ts";
import { handles } from "./placement.ts";
import { type LspSettings, Pool } from "./pool.ts";
import type { Server } from "./server.ts";

/** A pool whose running servers also look at each edit. It never starts one for that. */
export function poolThatChecksEdits(kit: Kit, settings: LspSettings): Pool {
  const pool = new Pool(kit, settings);
  const checks = new EditChecks(pool);
  pool.onChecked = (file, caller) => checks.withdraw(file, caller);
  const baselines = new WeakMap<Call, Baseline>();
  const warmFor = ({ origin, effects, caller }: Call): { file: string; server: Server } | undefined => {
    const [written] = writesIn(effects);
    if (!written || origin !== "tool" || settings.afterEditMs === 0) return undefined;
    const file = fileOf(written, caller.cwd);
    const [server] = pool
      .running()
      .filter(({ placement: { route, root } }) => !route.needsMarker && handles(route, file) && isWithin(root, file))
      .sort((a, b) => b.placement.root.length - a.placement.root.length);
    return server && { file, server };
  };

  kit.onCall("allowed", async (call) => {
    const warm = warmFor(call);
    if (warm) baselines.set(call, await baselineOf(warm.server, warm.file));
    return undefined;
  });
  kit.onResult("allowed", async (call, { content, structuredContent, isError }) => {
    const warm = isError ? undefined : warmFor(call);
    if (!warm) return undefined;
    const text = await checks.start({ ...warm, call, before: baselines.get(call) });
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
  });
  return pool;
}
