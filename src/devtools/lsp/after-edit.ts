import type { Diagnostic } from "vscode-languageserver-protocol/node";
import { fileOf, writesIn } from "../../kit/effects.ts";
import { errorMessage, plural } from "../../kit/output/text.ts";
import type { Call } from "../../kit/owners/calls.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { diagnosticLine, messageOf, severityOf } from "./format.ts";
import { handles } from "./placement.ts";
import { type LspSettings, Pool } from "./pool.ts";
import type { Server } from "./server.ts";
import { readSource } from "./sources.ts";

const MAX_SHOWN = 10;

/** A pool whose running servers also look at each edit. It never starts one for that. */
export function poolThatChecksEdits(kit: Kit, settings: LspSettings): Pool {
  const pool = new Pool(kit, settings);
  const textsBefore = new WeakMap<Call, string>();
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
    if (!warm) return undefined;
    // A new file had no errors.
    const { text } = await readSource(warm.file).catch(() => ({ text: "" }));
    textsBefore.set(call, text);
    return undefined;
  });
  kit.onResult("allowed", async (call, { content, structuredContent, isError }) => {
    const warm = isError ? undefined : warmFor(call);
    if (!warm) return undefined;
    const text = await describeErrors(warm.server, warm.file, textsBefore.get(call), settings, call.caller.cwd);
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
  });
  return pool;
}

async function describeErrors(
  server: Server,
  file: string,
  before: string | undefined,
  { afterEditMs }: LspSettings,
  cwd: string,
): Promise<string> {
  const { name } = server.placement.route;
  const deadline = AbortSignal.timeout(afterEditMs);
  try {
    const errors = await server.run(async (signal) => {
      const errorsIn = async (text: string): Promise<Diagnostic[]> =>
        (await server.diagnostics(await server.documents.send(file, text, signal), signal)).filter(
          (found) => severityOf(found) === "error",
        );
      const { text } = await readSource(file);
      const now = await errorsIn(text);
      if (now.length === 0 || !before) return now;
      // The old text is checked only when it matters. The next job sends the file again.
      server.documents.distrust(file);
      return withoutKnown(now, await errorsIn(before));
    }, deadline);
    const lines = errors.slice(0, MAX_SHOWN).map((error) => diagnosticLine(file, error, cwd));
    const heading = `${name} finds ${plural(errors.length, before === undefined ? "error" : "new error")}:`;
    return errors.length > 0 ? [heading, ...lines].join("\n") : "";
  } catch (error) {
    const why = deadline.aborted ? `it took over ${afterEditMs} ms` : errorMessage(error);
    return `Not checked by ${name}: ${why}. Use lsp_diagnostics.`;
  }
}

/** By message, because an edit moves the lines of the errors below it. */
function withoutKnown(errors: Diagnostic[], known: Diagnostic[]): Diagnostic[] {
  const unmatched = Map.groupBy(known, messageOf);
  return errors.filter((error) => !unmatched.get(messageOf(error))?.pop());
}
