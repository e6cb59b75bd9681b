/** The events that Pi has, each with when it happens. They are also the keys of `hooks` in `rig.json`. */
export const EVENTS = {
  SessionStart: "when a session starts, and after compaction",
  UserPromptSubmit: "before a prompt is sent",
  PreToolUse: "before a tool call is judged",
  PermissionRequest: "when the guard would ask about a tool call",
  PostToolUse: "after a tool call that succeeded",
  PostToolUseFailure: "after a tool call that failed",
  Stop: "when the agent has answered",
  SubagentStart: "when a child agent starts a job",
  SubagentStop: "when a child agent has answered",
  PreCompact: "before compaction",
  Notification: "when Pi waits for you",
  SessionEnd: "when a session ends",
} as const;

export type HookEvent = keyof typeof EVENTS;

export const EVENT_NAMES: HookEvent[] = Object.keys(EVENTS).filter(isEvent);

export function isEvent(name: string): name is HookEvent {
  return Object.hasOwn(EVENTS, name);
}

export function isToolEvent(event: HookEvent): boolean {
  return event.includes("ToolUse") || event === "PermissionRequest";
}
