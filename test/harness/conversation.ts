// A real Pi session without a model, for tests and benchmarks.
import type { AssistantMessage, JsonObject, ToolResultMessage } from "@earendil-works/pi-ai";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { BranchFollower } from "../../src/context/branch.ts";
import { History } from "../../src/context/window/history.ts";
import { type Change, RECORD_ENTRY } from "../../src/context/window/items.ts";
import { type ContextSettings, defaults } from "../../src/context/window/settings.ts";

export interface Use {
  tool: string;
  args?: JsonObject;
  /** Without one, the call is never answered. */
  result?: string | ToolResultMessage["content"];
  isError?: boolean;
}

export class Conversation {
  readonly session = SessionManager.inMemory("/project");
  readonly #follower: BranchFollower<History>;
  #calls = 0;

  constructor(settings: Partial<ContextSettings> = {}) {
    this.#follower = new BranchFollower(() => new History({ ...defaults, ...settings }));
  }

  get history(): History {
    return this.#follower.read(this.session);
  }

  /** What Pi would send. */
  get request(): string {
    return JSON.stringify(this.session.buildSessionProjection().messages);
  }

  user(content: string): this {
    this.session.appendMessage({ role: "user", content, timestamp: 0 });
    return this;
  }

  /** A reply, and the results of its calls. */
  reply(text: string, uses: Use[] = [], extra: Partial<AssistantMessage> = {}): this {
    const calls = uses.map((use) => ({ ...use, id: `call_${++this.#calls}` }));
    const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    this.session.appendMessage({
      role: "assistant",
      api: "openai-completions",
      provider: "test",
      model: "test",
      usage: { ...none, totalTokens: 0, cost: { ...none, total: 0 } },
      stopReason: calls.length > 0 ? "toolUse" : "stop",
      timestamp: Date.now(),
      ...extra,
      content: [
        ...(extra.content ?? []),
        ...(text ? [{ type: "text" as const, text }] : []),
        ...calls.map(({ id, tool, args = {} }) => ({ type: "toolCall" as const, id, name: tool, arguments: args })),
      ],
    });
    for (const { id, tool, result, isError = false } of calls) {
      if (result === undefined) continue;
      const content = typeof result === "string" ? [{ type: "text" as const, text: result }] : result;
      this.session.appendMessage({
        role: "toolResult",
        toolCallId: id,
        toolName: tool,
        content,
        isError,
        timestamp: 0,
      });
    }
    return this;
  }

  apply(...changes: (Change | undefined)[]): this {
    for (const { record, edits } of changes.filter((change) => change !== undefined)) {
      this.session.appendCustomEntry(RECORD_ENTRY.type, record);
      for (const { targetId, replacement } of edits) this.session.appendContextEdit(targetId, replacement);
    }
    return this;
  }
}
