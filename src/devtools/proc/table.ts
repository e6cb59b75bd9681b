// Module state, so that processes outlive `/new` and `/reload`. Start-up loads this file, so it imports only types.
import type { HandOver } from "../../kit/ports/processes.ts";
import type { ManagedProcess } from "./managed.ts";

/** By name, oldest first. */
export const processTable = new Map<string, ManagedProcess>();

export const foreground = new Set<HandOver>();
