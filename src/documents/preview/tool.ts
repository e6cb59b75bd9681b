import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { type ExtensionContext, withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { present, type TextResult, textResult } from "../../kit/output/output.ts";
import { ArgumentError } from "../../kit/owners/argument-error.ts";
import type { Calls } from "../../kit/owners/calls.ts";
import { writeAtomically } from "../../kit/storage/files.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import { exportPreview } from "./export.ts";
import { FORMATS, type Format, type PreviewSettings } from "./settings.ts";
import { fileSource, repliesOf, textSource } from "./source.ts";

interface ExportArgs {
  format?: Format;
  path?: string;
  markdown?: string;
  outputPath?: string;
}

interface Call {
  calls: Calls;
  callId: string;
  ctx: ExtensionContext;
  signal?: AbortSignal;
  onUpdate?: (partial: TextResult) => void;
}

export async function runExport(args: ExportArgs, settings: PreviewSettings, call: Call): Promise<TextResult> {
  const { calls, callId, ctx, signal } = call;
  const format = formatOf(args);
  if (args.path && args.markdown)
    throw new ArgumentError("Give path or markdown, not both. To name the result, use outputPath.");
  const source = args.path
    ? await fileSource(args.path, ctx.cwd)
    : textSource("Preview", args.markdown || repliesOf(ctx)[0], ctx.cwd);
  const request = { tool: "preview_export", callId, caller: callerOf(ctx), signal };
  const authorize = (path: string): Promise<void> => calls.require([{ kind: "read", path }], request);
  call.onUpdate?.(textResult(`Rendering the ${format.toUpperCase()}`));
  const { path, notes } = await exportPreview(source, format, { settings, ctx, signal, authorize });
  const destination = args.outputPath && resolvePath(args.outputPath, ctx.cwd);
  if (destination)
    await withFileMutationQueue(destination, async () => writeAtomically(destination, await readFile(path)));
  return present({ headers: { "Saved-To": destination || path, Note: notes }, body: "", label: "preview" });
}

/** The extension must fit, so that a slip cannot replace the source or another text file. */
function formatOf({ format, outputPath }: ExportArgs): Format {
  const named = outputPath ? extname(outputPath).slice(1).toLowerCase() : format;
  const chosen = format ?? FORMATS.find((name) => name === named);
  if (!chosen) throw new ArgumentError(`Give format: ${FORMATS.join(", ")}.`);
  if (chosen !== named) throw new ArgumentError(`outputPath must end in .${chosen}.`);
  return chosen;
}
