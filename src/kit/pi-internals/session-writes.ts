// Pi's API takes context edits only at the end of a turn, and holds a message back until then. That is one request
// too late after a compaction or an idle spell. Delete this when an extension can write them at once.
import type { ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";

type Writer = Pick<SessionManager, "appendContextEdit" | "appendCustomMessageEntry">;

/** The session that a context shows as read-only. Throws before anything is written, if this Pi is built differently. */
export function sessionWriter({ sessionManager }: Pick<ExtensionContext, "sessionManager">): Writer {
  const methods: (keyof Writer)[] = ["appendContextEdit", "appendCustomMessageEntry"];
  if (methods.some((name) => typeof Reflect.get(sessionManager, name) !== "function")) {
    throw new Error("This Pi does not let pi-rig write to the session. Update pi-rig.");
  }
  return sessionManager as SessionManager;
}
