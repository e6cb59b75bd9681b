// During a run, Pi holds a message back until the turn ends, which is one request too late after a
// compaction. Delete this when `session_compact` can return entries.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

type AppendMessage = (customType: string, content: string, display: boolean, details: unknown) => void;

/** Appends a custom message at once. Undefined when this Pi has no such method. */
export function messageAppender({ sessionManager }: ExtensionContext): AppendMessage | undefined {
  const append: unknown = Reflect.get(sessionManager, "appendCustomMessageEntry");
  return typeof append === "function" ? append.bind(sessionManager) : undefined;
}
