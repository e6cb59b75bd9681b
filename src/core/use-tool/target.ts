import { type Static, Type } from "typebox";
import { isRecord } from "../../kit/text.ts";
import type { RigTool, Tools } from "../../kit/tools.ts";

export const parameters = Type.Object({
  tool: Type.String(),
  args: Type.Optional(Type.Unsafe<Record<string, unknown>>({ type: "object", additionalProperties: true })),
});

export type UseToolCall = Static<typeof parameters>;

/** Models also put the arguments beside `tool`, or send them as a JSON string. */
export function prepareArguments(raw: unknown): UseToolCall {
  if (!isRecord(raw)) return raw as UseToolCall;
  const { tool, args, ...beside } = raw;
  return { tool, args: typeof args === "string" ? parseOrKeep(args) : (args ?? beside) } as UseToolCall;
}

function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Pi's validation then says that args must be an object.
    return text;
  }
}

export function findTool(tools: Tools, name: string): RigTool | undefined {
  return tools.get(name) ?? tools.list().find(({ tool }) => tool.aliases?.includes(name))?.tool;
}
