/** What a tool call would do. The guard decides on these and on nothing else. Paths are as the caller wrote them. */
export type Effect =
  | { kind: "read"; path: string }
  /** `diff` is shown when the user is asked. */
  | { kind: "write"; path: string; diff?: string }
  /** A shell command line, run in `cwd` if given and otherwise in the caller's folder. */
  | { kind: "run"; command: string; cwd?: string }
  | NetworkEffect
  | { kind: "agent"; role: string }
  /** `readOnly` and `openWorld` are what a tool's annotations claim. */
  | { kind: "unknown"; what: string; readOnly?: boolean; openWorld?: boolean };

export interface NetworkEffect {
  kind: "network";
  url: string;
  method: string;
  /** The IP address about to be connected to, once it is known. Unknown behind a proxy. */
  address?: string;
  /** The hop that redirected here. */
  from?: { url: string; address?: string };
}
