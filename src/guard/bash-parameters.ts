import type { createBashToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Static, Type } from "typebox";
import type { RunEffect } from "../kit/effects.ts";

export type PiBash = ReturnType<typeof createBashToolDefinition>;
export type BashInput = Static<ReturnType<typeof bashParameters>>;

/** The system prompt says what `outside` is. */
export const bashParameters = ({ parameters }: PiBash) =>
  Type.Object({ ...parameters.properties, outside: Type.Optional(Type.String()) });

export function bashEffect({ command, outside }: BashInput): RunEffect {
  // Some models fill every parameter, if only with nothing.
  return { kind: "run", command, outside: outside?.trim() || undefined };
}
