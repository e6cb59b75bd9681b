// A provider that signs a reply must get it back as it was. The session holds a mended call with the model's own
// beside it, and each request gets the model's own.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolCall } from "@earendil-works/pi-ai";

type Written = Pick<ToolCall, "name" | "arguments">;

export interface MendedCall extends ToolCall {
  rigAsWritten?: Written & { version: number };
}

const VERSION = 1;

/** Whether the provider signed this reply, and so must get it back unchanged. */
export function hasSignedReasoning(message: AgentMessage): boolean {
  if (message.role !== "assistant") return false;
  return (message.content ?? []).some(
    (block) =>
      (block.type === "thinking" && (block.thinkingSignature || block.redacted)) ||
      (block.type === "toolCall" && block.thoughtSignature),
  );
}

export function keepingWritten(mended: ToolCall, { name, arguments: args }: Written): MendedCall {
  return { ...mended, rigAsWritten: { version: VERSION, name, arguments: args } };
}

/** Changes the request's own copy of the messages, which is never saved. */
export function restoreWritten(messages: AgentMessage[]): void {
  const names = new Map<string, string>();
  for (const message of messages) {
    if (message.role === "toolResult") message.toolName = names.get(message.toolCallId) ?? message.toolName;
    if (message.role !== "assistant") continue;
    // Some providers number their calls afresh in each reply.
    names.clear();
    const calls: MendedCall[] = message.content.filter((block) => block.type === "toolCall");
    for (const call of calls) {
      const written = call.rigAsWritten;
      if (written?.version !== VERSION) continue;
      names.set(call.id, written.name);
      call.name = written.name;
      call.arguments = written.arguments;
      delete call.rigAsWritten;
    }
  }
}
