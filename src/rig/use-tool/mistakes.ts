import type { AgentTool } from "@earendil-works/pi-agent-core";
import { validateToolArguments } from "@earendil-works/pi-ai";
import { isRecord } from "../../kit/output/text.ts";
import { BAD_ARGUMENTS } from "../../kit/owners/argument-error.ts";

/** Whether a call that failed did so over its arguments, in which case the tool's schema would help. */
export function isAboutArguments(tool: AgentTool, args: Record<string, unknown>, details: unknown): boolean {
  if (isRecord(details) && details.code === BAD_ARGUMENTS) return true;
  try {
    const prepared = (tool.prepareArguments?.(args) ?? args) as Record<string, never>;
    validateToolArguments(tool, { type: "toolCall", id: "", name: tool.name, arguments: prepared });
    // Pi passes over a misspelt key, and the tool then misses it.
    const known: unknown = Reflect.get(tool.parameters, "properties");
    return isRecord(known) && Object.keys(prepared).some((key) => !Object.hasOwn(known, key));
  } catch {
    return true;
  }
}
