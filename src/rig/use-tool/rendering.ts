import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../kit/output/text.ts";
import type { Tools } from "../../kit/owners/tools.ts";
import { compactRenderers } from "../../kit/ui/tool-rendering.ts";
import { HAS_SCHEMA, type parameters, prepareArguments, type UseToolCall } from "./target.ts";

type Renderers = Pick<ToolDefinition<typeof parameters>, "renderCall" | "renderResult">;

/** Draws a `use_tool` call as the tool that it names. */
export function innerRenderers(tools: Tools): Renderers {
  const unwrap = (
    call: UseToolCall,
  ): Required<Pick<ToolDefinition, "renderCall" | "renderResult">> & { args: unknown } => {
    const { tool, args } = prepareArguments(call ?? {});
    const inner = tools.find(tool);
    const generic = compactRenderers("use_tool", () => `${tool ?? ""} ${JSON.stringify(args)}`);
    return {
      args,
      renderCall: inner?.renderCall ?? generic.renderCall,
      renderResult: inner?.renderResult ?? generic.renderResult,
    };
  };
  return {
    renderCall(call, theme, context) {
      const { renderCall, args } = unwrap(call);
      return renderCall(args, theme, { ...context, args, lastComponent: undefined });
    },
    renderResult(result, options, theme, context) {
      const { renderResult, args } = unwrap(context.args);
      // The schema after an error is for the model.
      const isSchemaAppended = isRecord(result.details) && result.details[HAS_SCHEMA];
      const shown = isSchemaAppended ? { ...result, content: result.content.slice(0, -1) } : result;
      return renderResult(shown, options, theme, { ...context, args });
    },
  };
}
