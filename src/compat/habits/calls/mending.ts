// Ties the mending to Pi. A reply is mended as it ends, since Pi looks up and validates a call before any step runs.
import type { AssistantMessage, ToolCall } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Refusal } from "../../../kit/caller.ts";
import { BAD_ARGUMENTS } from "../../../kit/owners/argument-error.ts";
import type { Call, Result } from "../../../kit/owners/calls.ts";
import { hasSignedReasoning, keepingWritten } from "../../../kit/owners/signed-reply.ts";
import type { Tools } from "../../../kit/owners/tools.ts";
import type { Draft, Toolbox } from "./draft.ts";
import { mendArguments, mendCall } from "./mend.ts";
import { toolboxOf } from "./toolbox.ts";
import { checkArguments, type Takes } from "./unknown-arguments.ts";

interface Reply {
  toolbox: Toolbox;
  /** By call id. */
  drafts: Map<string, Draft>;
}

export class Mending {
  readonly #pi: ExtensionAPI;
  readonly #tools: Tools;
  /** The latest of each agent, by its session. */
  readonly #replies = new WeakMap<object, Reply>();
  readonly #notes = new WeakMap<Call, string[]>();

  constructor(pi: ExtensionAPI, tools: Tools) {
    this.#pi = pi;
    this.#tools = tools;
  }

  /** Undefined if every call can run as it is. */
  mendReply(message: AssistantMessage, session: ExtensionAPI, ctx: ExtensionContext): AssistantMessage | undefined {
    const reply: Reply = { toolbox: toolboxOf(session, this.#pi, this.#tools), drafts: new Map() };
    this.#replies.set(ctx.sessionManager, reply);
    const content = message.content.map((block) => {
      if (block.type !== "toolCall") return block;
      const draft = mendCall(block.name, block.arguments ?? {}, reply.toolbox);
      reply.drafts.set(block.id, draft);
      const isSame = draft.tool === block.name && JSON.stringify(draft.args) === JSON.stringify(block.arguments ?? {});
      if (isSame) return block;
      const mended: ToolCall = { ...block, name: draft.tool, arguments: draft.args as ToolCall["arguments"] };
      return hasSignedReasoning(message) ? keepingWritten(mended, block) : mended;
    });
    return content.some((block, at) => block !== message.content[at]) ? { ...message, content } : undefined;
  }

  /** The first step of a call. */
  admit(call: Call): Refusal | undefined {
    const reply = this.#replies.get(call.ctx.sessionManager);
    if (!reply) return undefined;
    const draft = draftFor(call, reply);
    const checked = checkArguments(call, this.#toolOf(call.tool, reply.toolbox));
    const refusal = draft?.refusal ?? checked.refusal;
    if (refusal) return { code: BAD_ARGUMENTS, reason: `Not run. ${refusal}` };
    this.#notes.set(call, [...(draft?.notes ?? []), ...checked.notes]);
    return undefined;
  }

  addNotes(call: Call, { content, structuredContent }: Result): Partial<Result> | undefined {
    const text = (this.#notes.get(call) ?? []).map((note) => `Note: ${note}`).join("\n");
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
  }

  isPiTool({ tool, ctx }: Call): boolean {
    return this.#replies.get(ctx.sessionManager)?.toolbox.ownerOf(tool) === "pi";
  }

  #toolOf(name: string, toolbox: Toolbox): Takes | undefined {
    if (toolbox.ownerOf(name) !== "pi") return this.#tools.get(name);
    return this.#pi.getAllTools().find((tool) => tool.name === name);
  }
}

function draftFor(call: Call, { drafts, toolbox }: Reply): Draft | undefined {
  if (call.parentId === undefined) return drafts.get(call.callId ?? "");
  if (drafts.get(call.parentId)?.tool === "use_tool") return undefined;
  // A script's call was in no reply, and can no longer change its tool.
  const draft = mendArguments(call.tool, call.input, toolbox);
  if (draft.tool !== call.tool) return { ...draft, refusal: `From a script, call ${draft.tool} for this.` };
  if (draft.args === call.input) return draft;
  for (const key of Object.keys(call.input)) if (!Object.hasOwn(draft.args, key)) delete call.input[key];
  Object.assign(call.input, draft.args);
  return draft;
}
