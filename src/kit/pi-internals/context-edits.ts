// Pi's API takes context edits only at the end of a turn. Delete this when an idle extension can write one.
import type { ContextEditEntry, ExtensionContext } from "@earendil-works/pi-coding-agent";

type AppendEdit = (targetId: string, replacement: ContextEditEntry["replacement"]) => void;

/** Appends a `context_edit` entry at once. Undefined when this Pi has no such method. */
export function editAppender({ sessionManager }: ExtensionContext): AppendEdit | undefined {
  const append: unknown = Reflect.get(sessionManager, "appendContextEdit");
  return typeof append === "function" ? append.bind(sessionManager) : undefined;
}
