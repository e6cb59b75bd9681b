import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Diagnostic } from "vscode-languageserver-protocol/node";
import { callerOf } from "../../kit/caller.ts";
import type { Kit } from "../../kit/kit.ts";
import { isWithin, resolveUserPath } from "../../kit/paths.ts";
import { errorMessage, plural } from "../../kit/text.ts";
import { diagnosticLine, messageOf, severityOf } from "./format.ts";
import { handles } from "./placement.ts";
import { type LspSettings, Pool } from "./pool.ts";
import type { Server } from "./server.ts";
import { readSource } from "./sources.ts";

interface FileCall {
  toolName: string;
  input: Record<string, unknown>;
}

const MAX_SHOWN = 10;

/** A pool whose running servers also look at each edit. It never starts one for that. */
export function poolThatChecksEdits(pi: ExtensionAPI, kit: Kit, settings: LspSettings): Pool {
  const pool = new Pool(kit, settings);
  const textsBefore = new Map<string, string>();
  const warmFor = (
    { toolName, input }: FileCall,
    ctx: ExtensionContext,
  ): { file: string; server: Server } | undefined => {
    if ((toolName !== "edit" && toolName !== "write") || settings.afterEditMs === 0) return undefined;
    const file = resolveUserPath(String(input.path), callerOf(ctx).cwd);
    const [server] = pool
      .running()
      .filter(({ placement: { route, root } }) => !route.needsMarker && handles(route, file) && isWithin(root, file))
      .sort((a, b) => b.placement.root.length - a.placement.root.length);
    return server && { file, server };
  };

  pi.on("tool_call", async (event, ctx) => {
    const warm = warmFor(event, ctx);
    if (warm)
      textsBefore.set(
        event.toolCallId,
        await readSource(warm.file).then(
          ({ text }) => text,
          () => "",
        ),
      );
  });
  pi.on("turn_end", () => textsBefore.clear());
  pi.on("tool_result", async (event, ctx) => {
    const warm = event.isError ? undefined : warmFor(event, ctx);
    if (!warm) return undefined;
    const text = await describeErrors(
      warm.server,
      warm.file,
      textsBefore.get(event.toolCallId),
      settings,
      callerOf(ctx).cwd,
    );
    return text
      ? { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent }
      : undefined;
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
