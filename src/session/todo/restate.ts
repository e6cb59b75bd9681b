// After the history has shrunk, the model hears its open items once more. Finished ones would restart old work.
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { sessionWriter } from "../../kit/pi-internals/session-writes.ts";
import { readPrompt } from "../../kit/storage/paths.ts";
import { isOpen, TODO_ENTRY } from "./list.ts";
import { rowOf } from "./rows.ts";

const MESSAGE_TYPE = "rig:todo-restated";

export function restateIfDue(ctx: ExtensionContext): void {
  const branch = ctx.sessionManager.getBranch();
  const stated = branch.findLastIndex(statesList);
  if (stated < 0 || !branch.slice(stated).some(({ type }) => type === "compaction" || type === "context_edit")) return;
  const open = TODO_ENTRY.among(branch).at(-1)?.data?.todos.filter(isOpen) ?? [];
  if (open.length === 0) return;
  const content = readPrompt("session/todo-open", { items: open.map((todo) => rowOf(todo)).join("\n") });
  sessionWriter(ctx).appendCustomMessageEntry(MESSAGE_TYPE, content, false, { version: 1 });
}

function statesList(entry: SessionEntry): boolean {
  if (entry.type === "custom_message") return entry.customType === MESSAGE_TYPE;
  return TODO_ENTRY.read(entry) !== undefined;
}
