// Pi draws a call while it streams, under the name and with the arguments that the model wrote.
import {
  createEditToolDefinition,
  createReadToolDefinition,
  createWriteToolDefinition,
  defineTool,
  type ToolRenderers,
} from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../kit/output/text.ts";
import type { Tools } from "../../../kit/owners/tools.ts";
import type { Toolbox } from "./draft.ts";
import { meant, mendArguments } from "./mend.ts";

const PI_RENDERERS: Readonly<Record<string, (cwd: string) => ToolRenderers>> = {
  read: (cwd) => defineTool(createReadToolDefinition(cwd)),
  write: (cwd) => defineTool(createWriteToolDefinition(cwd)),
  edit: (cwd) => defineTool(createEditToolDefinition(cwd)),
};

/** Draws a call as the tool that it means. `usual` is how Pi would draw it. */
export function renderersFor(
  name: string,
  usual: ToolRenderers | undefined,
  tools: Tools,
  cwd: string,
): ToolRenderers | undefined {
  if (usual && !tools.get(name)) return usual;
  const names: Pick<Toolbox, "ownerOf" | "aliased"> = {
    ownerOf: (tool) => (tools.get(tool) ? "rig" : undefined),
    aliased: (alias) => tools.find(alias)?.name,
  };
  const [tool] = meant(name, names);
  const target =
    usual ?? tools.get(tool) ?? (Object.hasOwn(PI_RENDERERS, tool) ? PI_RENDERERS[tool]?.(cwd) : undefined);
  if (!target) return undefined;
  // With no other tool to turn into, the arguments fit these renderers.
  const toolbox: Toolbox = { ...names, has: (other) => other === tool, isRare: () => false };
  const mended = (args: unknown): unknown => (isRecord(args) ? mendArguments(name, args, toolbox).args : args);
  const { renderShell, renderCall, renderResult } = target;
  return {
    renderShell,
    renderCall:
      renderCall &&
      ((written, theme, context) => {
        const args = mended(written);
        return renderCall(args, theme, { ...context, args });
      }),
    renderResult:
      renderResult &&
      ((result, options, theme, context) =>
        renderResult(result, options, theme, { ...context, args: mended(context.args) })),
  };
}
