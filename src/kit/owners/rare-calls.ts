// Pi answers a call of an undeclared tool with a bare "not found", before any step of ours runs.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Tools } from "./tools.ts";

/** Tells a model that calls one of its rare tools by name how to reach it. */
export function pointToUseTool(pi: ExtensionAPI, tools: Tools): void {
  pi.on("message_end", ({ message }) => {
    if (message.role !== "toolResult" || !message.isError || !tools.isDeferred(message.toolName)) return undefined;
    const { toolName, content } = message;
    const declared = pi.getActiveTools();
    const isReachable = declared.includes("use_tool") && pi.getAllTools().some(({ name }) => name === toolName);
    if (declared.includes(toolName) || !isReachable) return undefined;
    const text = `Call it through use_tool: {"tool": "${toolName}", "args": {…}}.`;
    return { message: { ...message, content: [...content, { type: "text", text }] } };
  });
}
