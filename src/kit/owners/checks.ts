import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** SKIP is a missing optional part; UNVERIFIED is a probe that could not tell. */
export type Finding =
  | { status: "PASS"; evidence: string }
  | { status: "WARN" | "SKIP" | "ERROR" | "UNVERIFIED"; evidence: string; remedy: string };

/** A probe for `/rig doctor`. It tries the real thing and reports what it saw. */
export interface Check {
  id: string;
  /** How long it may take with `--online`, if longer than usual. */
  onlineLimitMs?: number;
  /** Unless `isOnline`, nothing may leave the machine. */
  run(ctx: ExtensionContext, signal: AbortSignal, isOnline: boolean): Finding | Promise<Finding>;
}
