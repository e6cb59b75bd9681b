// Pi passes over an argument that a tool does not have, though `dry_run` or `stdin` would change what a call means.
import { type Effect, isReadingMethod, mayChangeFiles } from "../../../kit/effects.ts";
import { clip, isRecord, oneLine } from "../../../kit/output/text.ts";
import { type Draft, type Input, isBlank } from "./draft.ts";

/** They are meant for a reader. */
const REMARKS = ["description", "explanation", "reason", "justification"];
const MAX_NAMES_LENGTH = 200;

export interface Takes {
  parameters: unknown;
  undeclared?: string[];
}

export interface CheckedCall {
  tool: string;
  input: Input;
  effects: readonly Effect[];
}

/** A call that changes something is refused. One that only looks runs, with a note. */
export function checkArguments(call: CheckedCall, tool: Takes | undefined): Pick<Draft, "notes" | "refusal"> {
  const { input, effects } = call;
  const schema = tool?.parameters;
  // A schema that speaks of other keys has dealt with them.
  if (!isRecord(schema) || !isRecord(schema.properties) || "additionalProperties" in schema) return { notes: [] };
  const known = [...Object.keys(schema.properties), ...(tool?.undeclared ?? [])];
  const unknown = Object.keys(input).filter(
    (key) => !known.includes(key) && !REMARKS.includes(key) && !isBlank(input[key]),
  );
  if (unknown.length === 0) return { notes: [] };
  const problem = `${call.tool} has no argument ${clip(oneLine(unknown.join(", ")), MAX_NAMES_LENGTH)}`;
  const remedy = `The keys are ${known.join(", ")}.`;
  const asksForSomething = unknown.some((key) => input[key] !== false);
  if (asksForSomething && changesSomething(effects)) return { notes: [], refusal: `${problem}. ${remedy}` };
  return { notes: [`${problem}, so that had no effect. ${remedy}`] };
}

function changesSomething(effects: readonly Effect[]): boolean {
  const sends = effects.some((effect) => effect.kind === "network" && !isReadingMethod(effect.method));
  return sends || mayChangeFiles(effects);
}
